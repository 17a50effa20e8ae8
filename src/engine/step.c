#include "engine/step.h"

static bool is_escape(const char *raw)
{
    return raw[0] == '%' && g_ascii_isxdigit(raw[1]) && g_ascii_isxdigit(raw[2]);
}

char *item_decode(const char *raw, bool for_glob)
{
    GString *text = g_string_new(NULL);
    for (; *raw; raw++) {
        if (!is_escape(raw)) {
            g_string_append_c(text, *raw);
            continue;
        }
        char c = (char)(g_ascii_xdigit_value(raw[1]) << 4 | g_ascii_xdigit_value(raw[2]));
        if (for_glob && g_ascii_ispunct(c))
            g_string_append_c(text, '\\');
        g_string_append_c(text, c);
        raw += 2;
    }
    return g_string_free(text, FALSE);
}

/* The arguments of one step while they are parsed. */
typedef struct {
    Step *step;
    Parsing parsing;
    size_t count;      /* of parameters */
    GString **spelled; /* for each one: its canonical items, or NULL if it has not been given */
} StepArguments;

static bool parse_item(StepArguments *arguments, const Param *param, const char *raw,
                       GError **error)
{
    if (strstr(raw, "%00"))
        return fail(error, ERROR_USAGE, "no name can hold %%00");
    g_autofree char *text = item_decode(raw, false);
    g_string_truncate(arguments->parsing.canonical, 0);
    return param->type->parse(&(Item){raw, text}, (char *)arguments->step->config + param->offset,
                              &arguments->parsing, error);
}

/* The parameter that an item is for; moves `raw` past its key. */
static const Param *choose_param(const StepArguments *arguments, const char **raw)
{
    const Param *params = arguments->step->class->params;
    for (size_t i = 0; i < arguments->count; i++) {
        const char *key = params[i].key;
        if (key && g_str_has_prefix(*raw, key) && (*raw)[strlen(key)] == ':') {
            *raw += strlen(key) + 1;
            return &params[i];
        }
    }
    for (size_t i = 0; i < arguments->count; i++)
        if (!params[i].key && (!arguments->spelled[i] || params[i].type->is_list))
            return &params[i];
    return NULL;
}

static bool take_item(StepArguments *arguments, const char *raw, GError **error)
{
    const StepClass *class = arguments->step->class;
    const Param *param = choose_param(arguments, &raw);
    if (!param)
        return fail(error, ERROR_USAGE, "\"%s\" is one argument too many; write %s", raw,
                    class->usage);
    GString **spelled = &arguments->spelled[param - class->params];
    if (*spelled && !param->type->is_list)
        return fail(error, ERROR_USAGE, "\"%s:\" is given twice", param->key);
    if (!parse_item(arguments, param, raw, error))
        return false;
    const GString *canonical = arguments->parsing.canonical;
    *spelled = *spelled ? *spelled : g_string_new(NULL);
    g_string_append_printf(*spelled, ",%s%s%s", param->key ? param->key : "", param->key ? ":" : "",
                           canonical->len ? canonical->str : raw);
    return true;
}

static bool take_all(StepArguments *arguments, const char *text, GError **error)
{
    const StepClass *class = arguments->step->class;
    g_auto(GStrv) items = g_strsplit(text ? text : "", ",", -1);
    for (char **item = items; *item; item++)
        if (!take_item(arguments, *item, error))
            return false;
    for (size_t i = 0; i < arguments->count; i++) {
        const Param *param = &class->params[i];
        if (!arguments->spelled[i] && !param->fallback)
            return fail(error, ERROR_USAGE, "an argument is missing; write %s, as in %s",
                        class->usage, class->example);
        if (!arguments->spelled[i] && *param->fallback &&
            !parse_item(arguments, param, param->fallback, error))
            return false;
    }
    return !class->check || class->check(arguments->step->config, &arguments->parsing, error);
}

/* Frees the parts, too. */
static char *spell(StepArguments *arguments)
{
    const char *name = arguments->step->class->name;
    GString *text = g_string_new(name);
    for (size_t i = 0; i < arguments->count; i++) {
        if (arguments->spelled[i]) {
            g_string_append(text, arguments->spelled[i]->str);
            g_string_free(arguments->spelled[i], TRUE);
        }
    }
    if (text->len > strlen(name))
        text->str[strlen(name)] = '=';
    return g_string_free(text, FALSE);
}

Step *step_parse(const StepClass *class, const char *text, const Inputs *inputs, GError **error)
{
    Step *step = g_new(Step, 1);
    *step = (Step){class, g_malloc0(class->config_size), .references = 1};
    g_autoptr(GString) canonical = g_string_new(NULL);
    g_autoptr(GString) version = g_string_new(NULL);
    size_t count = 0;
    while (class->params && class->params[count].type)
        count++;
    g_autofree GString **spelled = g_new0(GString *, count);
    StepArguments arguments = {step, {inputs, canonical, version}, count, spelled};
    bool ok = take_all(&arguments, text, error);
    step->text = spell(&arguments);
    step->identity = g_strdup_printf("%zu:%s%s", strlen(step->text), step->text, version->str);
    if (!ok)
        g_clear_pointer(&step, step_unref);
    return step;
}

Step *step_ref(Step *step)
{
    step->references++;
    return step;
}

void step_unref(Step *step)
{
    if (--step->references)
        return;
    if (step->class->clear_config)
        step->class->clear_config(step->config);
    for (const Param *param = step->class->params; param && param->type; param++)
        if (param->type->clear)
            param->type->clear((char *)step->config + param->offset);
    g_free(step->config);
    g_free(step->text);
    g_free(step->identity);
    g_free(step);
}
