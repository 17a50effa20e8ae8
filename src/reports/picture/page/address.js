// Places, and the chains that stand for them in the address and in the mount.

/** @type {TimelineData} */
const wholeTimeline = embedded('timeline');
/** @type {Place} */
const wholePlace = {
    from: 0,
    to: wholeTimeline.ticks / view.resolution,
    ranks: null
};
const shortestWindow = 10 * Math.max(1e-9, 1 / view.resolution);

/** @param {string} text @param {number} otherwise */
function parseTime(text, otherwise) {
    const units =
        new Map([...TIME_UNITS, ['', 1], ['min', 60], ['h', 3600], ['%', wholePlace.to / 100]]);
    const [, digits, unit] = /^((?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)(.*)$/.exec(text) || [];
    const size = units.get(unit);
    if (text && size === undefined)
        throw new Error(`"${text}" is no time; write it like 0.9s, 20ms or 15%.`);
    return text ? Number(digits) * Number(size) : otherwise;
}

/** @param {string} text */
function parseWindow(text) {
    const [, start, plus, end] = /^(.*?)\.\.(\+?)(.*)$/.exec(text) || [];
    if (start === undefined)
        throw new Error(`"${text}" is no window; write it like 0.9s..0.92s or 1s..+10ms.`);
    const from = parseTime(start, 0);
    const to = Math.min(parseTime(end, wholePlace.to) + (plus ? from : 0), wholePlace.to);
    if (from >= to)
        throw new Error(`time=${text} is empty: the view lasts ${showSeconds(wholePlace.to)}.`);
    return {from, to};
}

/** @param {string} text */
function parseRanks(text) {
    const ranges = text.split(',').map(item => {
        const [, first, dash, last] = /^(\d+)(?:(-)(\d*))?$/.exec(item) || [];
        if (!first) throw new Error(`"${text}" is no list of ranks; write it like 0-3,8.`);
        return [Number(first), dash ? Number(last || Infinity) : Number(first)];
    });
    const ranks = allRanks().filter(rank => ranges.some(([a, b]) => a <= rank && rank <= b));
    if (!ranks.length)
        throw new Error(`ranks=${text} selects nothing: the view has ${showCount(view.ranks)}.`);
    return ranks.length < view.ranks ? ranks : null;
}

function allRanks() {
    return Array.from({length: view.ranks}, (_, rank) => rank);
}

/**
 * Throws an error that says what is wrong.
 * @param {string} chain @returns {Place}
 */
function parseChain(chain) {
    const place = {...wholePlace};
    const seen = new Set();
    for (const step of chain.split('/').filter(Boolean)) {
        const [, name, value] = /^(time|ranks)=(.*)$/.exec(step) || [];
        if (!name || seen.has(name))
            throw new Error(`The address takes time= and ranks=, each once. Put ${step} in the ` +
                            'path, before report/.');
        seen.add(name);
        Object.assign(place, name === 'time' ? parseWindow(value) : {ranks: parseRanks(value)});
    }
    return place;
}

/**
 * Mail programs escape signs such as "," and "=". decodeURIComponent would refuse 20%..40%.
 * @param {string} address
 */
function decodeAddress(address) {
    return address.replace(/%[0-7][0-9a-f]/gi, decodeURIComponent);
}

/** @param {number} seconds */
function spellTime(seconds) {
    return `${seconds.toFixed(9).replace(/\.?0+$/, '')}s`;
}

/** @param {number[]} ranks */
function spellRanks(ranks) {
    return ranks
        .map((rank, i) => {
            if (ranks[i - 1] !== rank - 1) return `,${rank}`;
            return ranks[i + 1] === rank + 1 ? '' : `-${rank}`;
        })
        .join('')
        .slice(1);
}

/** @param {Place} place */
function spellChain({from, to, ranks}) {
    const steps = ranks ? [`ranks=${spellRanks(ranks)}`] : [];
    const end = to < wholePlace.to ? spellTime(to) : '';
    if (from > 0 || end) steps.unshift(`time=${spellTime(from)}..${end}`);
    return steps.join('/');
}

/**
 * A window of this length that lies in the view, and has few digits.
 * @param {number} from @param {number} length
 */
function fitWindow(from, length) {
    length = Math.max(length, shortestWindow);
    if (length >= wholePlace.to * 0.999) return {from: 0, to: wholePlace.to};
    const step = Math.max(10 ** Math.floor(Math.log10(length / 1000)), 1e-9);
    const start = clamp(from, 0, wholePlace.to - length);
    const end = start + length + step < wholePlace.to ? Math.round((start + length) / step) * step
                                                      : wholePlace.to;
    return {from: Math.round(start / step) * step, to: end};
}
