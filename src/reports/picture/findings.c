/* The page's findings, and the places that they lead to. */
#include "engine/views.h"
#include "reports/picture/data.h"
#include "reports/picture/picture.h"
#include "reports/registry.h"
#include "steps/registry.h"

enum { ROWS_AROUND_A_RANK = 24 };
/* The view's own timeline shows a window well enough that has so many of its columns. */
enum { ENOUGH_COLUMNS = 100 };

static const Report *find(View *view, GError **error)
{
    return picture_analyse(view, ANALYSES(NULL), error)
               ? view_report(view, report_named("findings"), error)
               : NULL;
}

/* Where ranks share rows, a finding's own would not be seen among all. */
static char *spell_place(View *view, const ReportTable *findings, size_t row)
{
    const Raster *raster = view_analysis(view, &raster_analysis, NULL);
    const char *look = table_value(findings, row, "look").text;
    double rank = table_value(findings, row, "rank").number;
    size_t ranks = layout_rank_count(view_layout(view));
    if (isnan(rank) || raster->per_row == 1 || ranks < 2)
        return g_strdup(look);
    size_t count = MAX(ROWS_AROUND_A_RANK * ranks / (raster->per_row * raster->rows.count), 1);
    size_t first = MIN((size_t)rank - MIN((size_t)rank, count / 2), ranks - count);
    return g_strdup_printf("%s/ranks=%zu-%zu", look, first, first + count - 1);
}

static void put_sentences(PageData *data, const char *key, const Sentences *sentences)
{
    data_open(data, key, '[');
    vec_each (sentence, sentences)
        data_text(data, *sentence);
    data_close(data, ']');
}

bool data_findings(PageData *data, GError **error)
{
    const Report *report = find(data->view, error);
    if (!report)
        return false;
    const ReportTable *table = report_table(report, "findings");
    const Routines *routines = view_routines(data->view, NULL);
    put_sentences(data, "warnings", &report->warnings);
    put_sentences(data, "summary", &report->summary);
    data_open(data, "places", '[');
    for (size_t row = 0; row < table->rows; row++) {
        uint32_t routine = (uint32_t)routines->all.count - 1;
        while (routine != OUTSIDE &&
               !g_str_equal(routines->all.at[routine].name, table_value(table, row, "region").text))
            routine--;
        g_autofree char *chain = spell_place(data->view, table, row);
        data_open(data, NULL, '[');
        data_text(data, chain);
        data_routine(data, routine);
        data_real(data, table_value(table, row, "rank").number, 17);
        data_close(data, ']');
    }
    data_close(data, ']');
    return true;
}

static bool needs_own_data(View *view, const ReportTable *findings, size_t row)
{
    const Raster *raster = view_analysis(view, &raster_analysis, NULL);
    if (raster->per_row > 1 && !isnan(table_value(findings, row, "rank").number))
        return true;
    double ticks = table_value(findings, row, "duration_s").number * (double)view->defs->resolution;
    bool lacks_calls = false;
    vec_each (each, &raster->rows)
        lacks_calls |= each->calls.least > 0;
    return lacks_calls && ticks * RASTER_WIDTH < (double)raster->length * ENOUGH_COLUMNS;
}

size_t findings_count_windows(View *view)
{
    const ReportTable *findings = report_table(find(view, NULL), "findings");
    size_t count = 0;
    for (size_t row = 0; row < findings->rows; row++)
        count += needs_own_data(view, findings, row);
    return count;
}

/* Each step of the chain has arguments, and needs no input. */
static View *open_place(View *view, const char *chain, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(chain, "/=", -1);
    View *place = view_ref(view);
    for (char **word = words; place && *word; word += 2) {
        g_autoptr(View) input = place;
        Step *step = step_parse(step_find(word[0]), word[1], NULL, error);
        place = step ? step_view_new(step, input) : NULL;
        g_clear_pointer(&step, step_unref);
        if (place && !view_define(place, error))
            g_clear_pointer(&place, view_unref);
    }
    return place;
}

bool findings_embed_windows(View *view, size_t room, GString *text, GError **error)
{
    const ReportTable *findings = report_table(find(view, NULL), "findings");
    size_t count = findings_count_windows(view), share = room / MAX(count, 1);
    for (size_t row = 0; row < findings->rows; row++) {
        if (!needs_own_data(view, findings, row))
            continue;
        g_autofree char *chain = spell_place(view, findings, row);
        g_autofree char *prefix = g_strdup_printf("finding-%zu-", row);
        g_autoptr(View) place = open_place(view, chain, error);
        const PagePart parts[] = {
            {"timeline", data_timeline, true}, {"overlays", data_overlays, true}, {0}};
        size_t start = text->len;
        if (!place || !data_embed(place, prefix, parts, share, text, error))
            return false;
        if (text->len - start > share)
            g_string_truncate(text, start);
    }
    return true;
}
