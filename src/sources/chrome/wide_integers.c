#include "sources/chrome/wide_integers.h"

#include <glib.h>
#include <json_visit.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *at, *end;
} Text;

/* The next integer outside strings that is at least INT64_MAX, or NULL. */
static char *next_wide_integer(Text *text)
{
    for (bool in_string = false; text->at < text->end;) {
        const char *from = text->at++;
        if (*from == '"')
            in_string = !in_string;
        else if (in_string)
            text->at += *from == '\\' && text->at < text->end;
        if (in_string || (*from != '-' && !g_ascii_isdigit(*from)))
            continue;
        while (text->at < text->end && *text->at && strchr("0123456789+-.eE", *text->at))
            text->at++;
        g_autofree char *number = g_strndup(from, (size_t)(text->at - from));
        if (!strpbrk(number, "-.eE") && g_ascii_strtoull(number, NULL, 10) >= INT64_MAX)
            return g_steal_pointer(&number);
    }
    return NULL;
}

static void free_digits(json_object *value G_GNUC_UNUSED, void *digits)
{
    g_free(digits);
}

/* Values are visited in the order of the text. */
static int restore(json_object *value, int flags G_GNUC_UNUSED, json_object *parent G_GNUC_UNUSED,
                   const char *key G_GNUC_UNUSED, size_t *index G_GNUC_UNUSED, void *text)
{
    bool is_capped =
        json_object_is_type(value, json_type_int) && json_object_get_int64(value) == INT64_MAX;
    char *digits = is_capped ? next_wide_integer(text) : NULL;
    if (digits)
        json_object_set_serializer(value, json_object_userdata_to_json_string, digits, free_digits);
    return JSON_C_VISIT_RETURN_CONTINUE;
}

void restore_wide_integers(json_object *value, const char *text, size_t length)
{
    if (JSON_C_MAJOR_VERSION == 0 && JSON_C_MINOR_VERSION < 14)
        json_c_visit(value, 0, restore, &(Text){text, text + length});
}
