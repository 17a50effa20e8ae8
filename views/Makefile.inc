nobase_dist_pkgdata_DATA = \
	views/source.view \
	views/filtered/mpionly.view \
	views/filtered/nompi.view \
	views/filtered/noomp.view
