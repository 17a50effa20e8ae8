// The timelines that have been loaded. A place is drawn from the finest one that covers it, so
// there is something to show while its own is on the way, and a late one cannot displace a better.

const MOST_SCENES = 16;

/** @param {Place} place @param {number | null} rank of that place's own view */
function rankInPage(place, rank) {
    return rank !== null && place.ranks ? place.ranks[rank] : rank;
}

/** @param {RowData} data @param {Scene} scene */
function decodeCalls({calls = []}, scene) {
    /** @type {Call[][]} */
    const levels = [];
    for (let i = 0, end = 0; i < calls.length; i += 4) {
        end += calls[i];
        while (levels.length < calls[i + 2]) levels.push([]);
        levels[calls[i + 2] - 1].push({
            from: scene.from + (end - calls[i + 1]) / view.resolution,
            to: scene.from + end / view.resolution,
            routine: calls[i + 3]
        });
    }
    return levels;
}

/**
 * Parts are in the same order in every column, so that they form bands.
 * @param {number[]} pairs
 */
function decodePixel(pairs) {
    /** @type {[number, number][]} */
    const parts = [];
    for (let i = 0; i < pairs.length; i += 2) parts.push([pairs[i], pairs[i + 1] / 100]);
    return parts.sort(compareParts);
}

/** @param {[number, number]} a @param {[number, number]} b */
function compareParts([a], [b]) {
    return routineOf(a).work - routineOf(b).work || a - b;
}

/** @param {Scene} scene @param {RowData} data */
function nameRow(scene, {place: [firstRank, lastRank, thread, name], callers}) {
    const first = rankInPage(scene, firstRank), last = rankInPage(scene, lastRank);
    let label = name, title = name;
    if (first !== null && scene.data.perRow > 1) {
        label = first === last ? `${first}` : `${first}-${last === null ? '' : last}`;
        title = `rank${first === last ? '' : 's'} ${label}, ${showCount(callers)} locations`;
    } else if (first !== null) {
        label = thread === null ? `${first} ${name}` : thread ? `${first}.${thread}` : `${first}`;
        title = thread === null ? `rank ${label}` : `rank ${first} thread ${thread}`;
    }
    return {first, last, label, title};
}

/** @param {Scene} scene @param {RowData} data @param {number} index @returns {Row} */
function decodeRow(scene, data, index) {
    const names = nameRow(scene, data);
    const namesakes = scene.rows.filter(row => row.title === names.title).length;
    /** @type {Row} */
    const row = {
        ...names,
        scene,
        index,
        key: `${namesakes} ${names.title}`,
        callers: data.callers,
        pixels: [],
        outliers: [],
        calls: decodeCalls(data, scene),
        least: data.outliers ? Infinity : (data.least || 0) / view.resolution
    };
    for (const pairs of data.pixels || [])
        row.pixels.push(pairs ? decodePixel(pairs) : row.pixels[row.pixels.length - 1]);
    for (let i = 0, all = data.outliers || []; i < all.length; i += 4)
        for (let x = all[i]; x < all[i] + all[i + 1]; x++)
            row.outliers[x] = {routine: all[i + 2], rank: rankInPage(scene, all[i + 3])};
    return row;
}

/** @param {Place} place @param {TimelineData} data */
function makeScene(place, data) {
    const from = data.sourceStart - wholeTimeline.sourceStart;
    /** @type {Scene} */
    const scene = {
        from,
        to: from + data.ticks / view.resolution,
        ranks: place.ranks,
        data,
        rows: [],
        overlays: null
    };
    data.rows.forEach((row, index) => scene.rows.push(decodeRow(scene, row, index)));
    return scene;
}

const wholeScene = makeScene(wholePlace, wholeTimeline);
wholeScene.overlays = embedded('overlays');
const unusedRows = new Set(wholeScene.rows.filter(row => !row.callers).map(row => row.key));

/**
 * By chain, the latest last.
 * @type {Map<string, Scene>}
 */
const scenes = new Map();

/** @param {Place} place */
async function loadScene(place) {
    const chain = spellChain(place);
    if (!chain && !wholeTimeline.coarseness) return wholeScene;
    const scene = scenes.get(chain) || makeScene(place, await loadPart(place, 'timeline'));
    scenes.delete(chain);
    scenes.set(chain, scene);
    const oldest = [...scenes.keys()].find(key => key !== spellChain(state.place));
    if (scenes.size > MOST_SCENES && oldest !== undefined) scenes.delete(oldest);
    return scene;
}

/**
 * For a page that cannot load them.
 * @param {FindingsData} findings
 */
function addEmbeddedScenes({places}) {
    places.forEach(([chain], i) => {
        const data = embedded(`finding-${i}-timeline`);
        if (!data) return;
        const place = parseChain(chain), scene = makeScene(place, data);
        scene.overlays = embedded(`finding-${i}-overlays`);
        scenes.set(spellChain(place), scene);
    });
}

/**
 * Those that cover a span of time, the finest first.
 * @param {{from: number, to: number}} span
 */
function scenesOver({from, to}) {
    const slack = shortestWindow / 5;
    return [...scenes.values(), wholeScene]
        .filter(scene => scene.from <= from + slack && scene.to >= to - slack)
        .sort((a, b) => a.data.ticks - b.data.ticks || a.data.perRow - b.data.perRow);
}

/** @param {Place} place */
function sceneFor(place) {
    const fits = (/** @type {Scene} */ each) => !each.ranks || `${each.ranks}` === `${place.ranks}`;
    return scenes.get(spellChain(place)) || scenesOver(place).find(fits) || wholeScene;
}

/** @param {Row} row @param {number} rank */
function hasRank({first, last}, rank) {
    return first !== null && rank >= first && (last === null || rank <= last);
}

/** @param {Scene} scene @param {Place} place */
function rowsIn(scene, {ranks}) {
    /** @param {Row} row */
    const isChosen = row => !ranks || scene.ranks || ranks.some(rank => hasRank(row, rank));
    return scene.rows.filter(row => !unusedRows.has(row.key) && isChosen(row));
}

/**
 * The same location in the scenes that cover a span.
 * @param {Row} row @param {Call | Place} span
 */
function rowsLike(row, span) {
    return scenesOver(span).flatMap(scene => scene.rows.filter(each => each.key === row.key));
}

/**
 * The one of those with the shortest calls.
 * @param {Row} row
 */
function finestRow(row) {
    return rowsLike(row, state.place).reduce((a, b) => b.least < a.least ? b : a, row);
}

/** @param {Call[]} level @param {number} time */
function callAt(level, time) {
    let low = 0;
    for (let high = level.length; low < high;) {
        const middle = (low + high) >> 1;
        if (level[middle].to <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return level[low] && level[low].from <= time ? level[low] : null;
}

/**
 * The open calls that a row has, the outermost first.
 * @param {Row} row @param {number} time
 */
function stackAt(row, time) {
    const stack = [];
    for (const level of row.calls) {
        const call = callAt(level, time);
        if (!call) break;
        stack.push(call);
    }
    return stack;
}

/** @param {Scene} scene @param {number} columns @param {number} time */
function columnAt(scene, columns, time) {
    const part = (time - scene.from) / (scene.to - scene.from) || 0;
    return clamp(Math.floor(part * columns), 0, columns - 1);
}

/**
 * A call of a window ends at its edges. This finds more of it in other scenes.
 * @param {Row} row @param {Call} call @param {number} depth
 */
function uncutCall(row, call, depth) {
    const middle = (call.from + call.to) / 2, slack = 0.5 / view.resolution;
    const found = {...call, lacksStart: true, lacksEnd: true};
    for (const {scene, calls} of [row, ...rowsLike(row, {...call, from: middle, to: middle})]) {
        const same = callAt(calls[depth] || [], middle);
        if (!same || same.routine !== call.routine) continue;
        found.from = Math.min(found.from, same.from);
        found.to = Math.max(found.to, same.to);
        if (same.from > scene.from + slack || scene.from < slack) found.lacksStart = false;
        if (same.to < scene.to - slack || scene.to > wholePlace.to - slack) found.lacksEnd = false;
    }
    return found;
}
