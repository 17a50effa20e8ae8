// The names and colours of routines. Colours are those of the page's view, in every window.

/** @type {Map<number, {name: string, work: number}>} */
const routines = new Map();

/** @template {Data} Part @param {Part} data */
function learnNames(data) {
    for (const [routine, name, work] of data.routines) routines.set(routine, {name, work});
    return data;
}

/** @type {ViewData} */
const view = embedded('view');
const ownColours = new Map(view.colours);
view.others.forEach(([name], work) => routines.set(view.routineCount + work, {name, work}));

const darkScheme = matchMedia('(prefers-color-scheme: dark)');

/** @param {number} routine */
function routineOf(routine) {
    return routines.get(routine) || {name: '?', work: 0};
}

/** @param {string} hex @returns {Rgb} */
function parseRgb(hex) {
    return [1, 3, 5].map(at => parseInt(hex.slice(at, at + 2), 16));
}

/** @param {Rgb} rgb @param {Rgb} other @param {number} part of the other */
function blend(rgb, other, part) {
    return rgb.map((value, i) => Math.round(value + (other[i] - value) * part));
}

/** @param {Rgb} rgb */
function brightness([red, green, blue]) {
    return (0.3 * red + 0.59 * green + 0.11 * blue) / 255;
}

/** @param {Rgb} rgb */
function inkOn(rgb) {
    return brightness(rgb) > 0.55 ? '#000' : '#fff';
}

/** @param {number} routine */
function baseColour(routine) {
    const own = ownColours.get(routine);
    if (own) {
        const rgb = parseRgb(own);
        return darkScheme.matches && brightness(rgb) < 0.3 ? blend(rgb, [170, 170, 255], 0.2) : rgb;
    }
    // Minor routines differ a little, so that neighbouring calls stay apart.
    const [, pale] = view.others[routineOf(routine).work] || ['', '#d0d7de'];
    const shade = routine < view.routineCount ? routine * 0.618 % 1 * 0.22 : 0;
    const rgb = parseRgb(pale).map(value => 255 - (255 - value) * (1 + shade * 3));
    return blend(rgb, [0, 0, 0], darkScheme.matches ? 0.3 : 0);
}

/**
 * While a routine is selected, the others fade, except inside its calls: it may have hardly any
 * time of its own.
 * @param {number} routine @param {Rgb} ground @param {boolean} isInSelected
 */
function shownColour(routine, ground, isInSelected) {
    if (state.selected === null) return baseColour(routine);
    if (state.selected !== routine)
        return blend(baseColour(routine), ground, isInSelected ? 0 : 0.75);
    return ownColours.has(routine) ? baseColour(routine) : parseRgb(themeColour('accent'));
}

/** @param {number} routine */
function swatch(routine) {
    const box = element('i', {className: 'swatch'});
    box.style.background = `rgb(${baseColour(routine)})`;
    return box;
}
