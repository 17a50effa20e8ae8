#include "trace/energy_units.h"

#include "trace/names.h"

char *name_words(const char *name)
{
    GString *words = g_string_new(" ");
    for (const char *next = name; *next; next++) {
        char last = words->str[words->len - 1];
        bool is_part = g_ascii_isalnum(*next) || *next & 0x80;
        if (last != ' ' &&
            (!is_part || g_ascii_isdigit(last) != g_ascii_isdigit(*next) ||
             (g_ascii_islower(next[-1]) && g_ascii_isupper(*next) && g_ascii_islower(next[1]))))
            g_string_append_c(words, ' ');
        if (is_part)
            g_string_append_c(words, g_ascii_tolower(*next));
    }
    if (words->str[words->len - 1] != ' ')
        g_string_append_c(words, ' ');
    return g_string_free(words, FALSE);
}

bool words_have(const char *words, const char *const *parts)
{
    while (*parts && !strstr(words, *parts))
        parts++;
    return *parts != NULL;
}

static EnergyUnit read_unit(const char *text)
{
    static const struct {
        double factor;
        const char *names[5];
    } prefixes[] = {{1, {""}},
                    {1e-9, {"n", "nano"}},
                    {1e-6, {"u", "µ", "μ", "micro"}},
                    {1e-3, {"m", "milli"}},
                    {1e3, {"k", "kilo"}}};
    static const struct {
        EnergyUnit unit;
        const char *names[5];
    } units[] = {{{QUANTITY_POWER, 1}, {"w", "watt", "watts"}},
                 {{QUANTITY_ENERGY, 1}, {"j", "ws", "joule", "joules"}},
                 {{QUANTITY_ENERGY, 3600}, {"wh"}}};
    for (size_t p = 0; p < G_N_ELEMENTS(prefixes); p++) {
        for (const char *const *prefix = prefixes[p].names; *prefix; prefix++) {
            size_t length = strlen(*prefix);
            double factor = *text == 'M' && length == 1 ? 1e6 : prefixes[p].factor;
            for (size_t u = 0; u < G_N_ELEMENTS(units); u++)
                if (!g_ascii_strncasecmp(text, *prefix, length) &&
                    name_find(units[u].names, text + length) >= 0)
                    return (EnergyUnit){units[u].unit.quantity, units[u].unit.factor * factor};
        }
    }
    return (EnergyUnit){0};
}

/* Score-P passes on what PAPI's components read without their units. */
static EnergyUnit find_papi_unit(const char *words, Quantity quantity)
{
    bool is_power = quantity == QUANTITY_POWER;
    if (WORDS_HAVE(words, " rocm smi ") || (WORDS_HAVE(words, " hwmon ") && strstr(words, "input")))
        return (EnergyUnit){quantity, 1e-6};
    if (WORDS_HAVE(words, " nvml "))
        return (EnergyUnit){quantity, 1e-3};
    bool is_rapl = !is_power && WORDS_HAVE(words, " rapl ") && !WORDS_HAVE(words, " cnt ");
    return (EnergyUnit){quantity, is_rapl ? 1e-9 : 0};
}

static EnergyUnit find_unit_in_name(const char *name, const char *words)
{
    Quantity named = WORDS_HAVE(words, " energy ")           ? QUANTITY_ENERGY
                     : WORDS_HAVE(words, " power ", " pwr ") ? QUANTITY_POWER
                                                             : QUANTITY_OTHER;
    g_auto(GStrv) parts = g_strsplit_set(name, " _./:-()[]", -1);
    for (char **part = parts; *part; part++) {
        EnergyUnit unit = read_unit(*part);
        /* A letter or two may be anything. */
        if (unit.quantity && (named || strlen(*part) >= strlen("watt") ||
                              (part > parts && g_ascii_isupper((*part)[strlen(*part) - 1]))))
            return unit;
    }
    return named ? find_papi_unit(words, named) : (EnergyUnit){0};
}

EnergyUnit energy_unit(const char *name, const char *unit)
{
    g_autofree char *words = name_words(name);
    if (WORDS_HAVE(words, " limit", " cap ", " tdp ", " max", " min ", " minimum ", " peak ",
                   " budget ", " range ", " spec "))
        return (EnergyUnit){0};
    return *unit && !g_str_equal(unit, "#") ? read_unit(unit) : find_unit_in_name(name, words);
}
