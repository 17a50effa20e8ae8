/* The folder report/page/, and what its files are written with. */
#include "reports/picture/data.h"

#include "base/escape.h"
#include "outputs/text/put.h"
#include "reports/picture/picture.h"

enum { LONGEST_TEXT = 400 };

static GString *begin_value(PageData *data)
{
    char last = data->text->str[data->text->len - 1];
    return last == '[' || last == '{' || last == ':' ? data->text
                                                     : g_string_append_c(data->text, ',');
}

void data_key(PageData *data, const char *key)
{
    g_string_append_printf(begin_value(data), "\"%s\":", key);
}

void data_open(PageData *data, const char *key, char bracket)
{
    if (key)
        data_key(data, key);
    GString *text = begin_value(data);
    g_string_append_c(text, bracket);
}

void data_close(PageData *data, char bracket)
{
    g_string_append_c(data->text, bracket);
}

void data_count(PageData *data, uint64_t count)
{
    char digits[NUMBER_ROOM];
    gssize length = spell_unsigned(digits, count) - digits;
    GString *text = begin_value(data);
    g_string_append_len(text, digits, length);
}

void data_real(PageData *data, double number, int digits)
{
    if (isfinite(number))
        g_string_append_printf(begin_value(data), "%.*g", digits, number);
    else
        g_string_append(begin_value(data), "null");
}

void data_ref(PageData *data, Ref ref)
{
    if (ref == NO_REF)
        data_real(data, NAN, 0);
    else
        data_count(data, ref);
}

void data_seconds(PageData *data, double ticks)
{
    data_real(data, ticks / (double)data->view->defs->resolution, 15);
}

void data_text(PageData *data, const char *raw)
{
    g_autofree char *plain = shorten(raw, MAX(LONGEST_TEXT >> data->coarseness / 2, 60));
    escape_append_json(begin_value(data), plain);
}

void data_routine(PageData *data, uint32_t routine)
{
    data->is_named.at[routine] = true;
    data_count(data, routine);
}

/* An object, with the names of the routines that it refers to. */
static bool append_part(View *view, PagePartFunc *part, unsigned coarseness, GString *text,
                        GError **error)
{
    const Routines *routines = view_routines(view, error);
    if (!routines)
        return false;
    PageData data = {view, g_string_append_c(text, '{'), coarseness, {0}};
    vec_pad(&data.is_named, routines->all.count);
    bool ok = part(&data, error);
    data_open(&data, "routines", '[');
    for (uint32_t routine = 0; routine < routines->all.count; routine++) {
        if (!data.is_named.at[routine])
            continue;
        data_open(&data, NULL, '[');
        data_count(&data, routine);
        data_text(&data, routine == OUTSIDE ? MINOR_CALLS_NAME : routines->all.at[routine].name);
        data_count(&data, routines->all.at[routine].work);
        data_close(&data, ']');
    }
    g_string_append(text, "]}");
    vec_free(&data.is_named);
    return ok;
}

bool data_embed(View *view, const char *prefix, const PagePart *parts, size_t room, GString *text,
                GError **error)
{
    size_t start = text->len;
    for (unsigned coarseness = 0; coarseness <= COARSEST; coarseness++) {
        g_string_truncate(text, start);
        for (const PagePart *part = parts; part->name; part++) {
            g_string_append_printf(text, "<script type=\"application/json\" id=\"%s%s-data\">",
                                   prefix, part->name);
            if (!append_part(view, part->write, part->shrinks ? coarseness : 0, text, error))
                return false;
            g_string_append(text, "</script>\n");
        }
        if (text->len - start <= room)
            break;
    }
    return true;
}

static bool render(const Target *target, GString *text, GError **error)
{
    PagePartFunc *const *part = target->class->data;
    g_string_append(text, PAGE_CALLBACK "(");
    bool ok = append_part(target->view, *part, 0, text, error);
    g_string_append(text, ");\n");
    return ok;
}

static bool render_standalone(const Target *target, GString *text, GError **error)
{
    Target whole = *target;
    whole.class = &standalone_page;
    g_autoptr(GString) page = g_string_new(NULL);
    if (!standalone_page.render(&whole, page, error))
        return false;
    g_autofree char *base64 = g_base64_encode((const guchar *)page->str, page->len);
    g_string_append_printf(text, PAGE_CALLBACK "(\"%s\");\n", base64);
    return true;
}

static const FileClass *const *page_classes(void)
{
    static PagePartFunc *const parts[] = {data_timeline, data_tables, data_overlays, data_findings};
    static const FileClass timeline = {"timeline.js", .render = render, .data = &parts[0]};
    static const FileClass tables = {"tables.js", .render = render, .data = &parts[1]};
    static const FileClass overlays = {"overlays.js", .render = render, .data = &parts[2]};
    static const FileClass findings = {"findings.js", .render = render, .data = &parts[3]};
    static const FileClass saved = {"standalone.js", .render = render_standalone};
    static const FileClass *const classes[] = {&timeline,        &tables, &overlays, &findings,
                                               &standalone_page, &saved,  NULL};
    return classes;
}

const Folder page_folder = {FOLDER_MEMO, "page", .classes = page_classes, .is_unlisted = true};
