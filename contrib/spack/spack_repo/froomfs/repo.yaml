repo:
  namespace: froomfs
  api: v2.0
