// What the page shows, and how that changes.

/** A wheel or a held key moves many times, and only the last place is loaded. */
const SETTLE_MS = 150;

const state = {
    place: wholePlace,
    /**
     * Can other views be loaded? Null until that is known.
     * @type {boolean | null}
     */
    isMounted: null,
    /** @type {number | null} */
    selected: null,
    /**
     * That of the finding that was followed.
     * @type {number | null}
     */
    namedRank: null,
    /**
     * The keys of the rows that show their call stacks.
     * @type {Set<string>}
     */
    opened: new Set(),
    /** The key of the row that the keyboard is on. */
    cursor: '',
    overlays: {messages: false, waits: false, critical: false},
    /** @type {{place: Place, data: TablesData | null}} */
    tables: {place: wholePlace, data: embedded('tables')},
    /** @type {FindingsData | null} */
    findings: embedded('findings'),
    /** What is being loaded for this place. */
    loading: '',
    error: '',
    /** The number of the page's own entries in the history before this one. */
    depth: -1,
};

/** Counts the times that the page has wanted something else. */
let generation = 0;
let settling = 0;

/** Loads what the place still lacks, one part after the other, for as long as it is wanted. */
async function refresh() {
    const own = ++generation, {place} = state;
    /** @template Result @param {string} what @param {() => Promise<Result>} load */
    const step = async (what, load) => {
        state.loading = what;
        render();
        const result = await load();
        if (own !== generation) throw new Error('It is no longer wanted.');
        return result;
    };
    try {
        if (state.isMounted) {
            const scene = await step('the timeline', () => loadScene(place));
            if (Object.values(state.overlays).includes(true) && !scene.overlays)
                scene.overlays = await step('the overlays', () => loadPart(place, 'overlays'));
            for (const row of rowsIn(scene, place)) {
                const ranks = row.first === null || view.ranks < 2 ? null : [row.first];
                if (state.opened.has(row.key) && row.least && ranks)
                    await step('a call stack', () => loadScene({...place, ranks}));
            }
            if (!state.tables.data || spellChain(state.tables.place) !== spellChain(place))
                state.tables = {
                    place,
                    data: await step('the tables', () => loadPart(place, 'tables'))
                };
        }
    } catch (error) {
        if (own !== generation) return;
        state.error = /** @type {Error} */ (error).message;
    }
    state.loading = '';
    render();
}

/** Shows what the address says. */
function followAddress() {
    clearTimeout(settling);
    state.depth = history.state ? history.state.depth : state.depth + 1;
    history.replaceState({depth: state.depth}, '');
    state.error = '';
    try {
        state.place = parseChain(decodeAddress(location.hash.slice(1)));
    } catch (error) {
        state.error = /** @type {Error} */ (error).message;
    }
    refresh();
}

/** @param {Place} place */
function goTo(place) {
    const chain = spellChain(place);
    if (chain !== location.hash.slice(1))
        history.pushState({depth: state.depth + 1}, '', `#${chain}`);
    followAddress();
}

/**
 * Draws a place at once, and goes there when nothing has moved for a moment.
 * @param {Place} place
 */
function glideTo(place) {
    generation++;
    state.place = place;
    state.loading = state.isMounted ? 'the timeline' : '';
    clearTimeout(settling);
    settling = setTimeout(() => goTo(place), SETTLE_MS);
    render();
}

function goBack() {
    if (state.depth > 0) history.back();
}

/**
 * Selecting the same routine again selects none.
 * @param {number | null} routine
 */
function select(routine) {
    state.selected = routine === state.selected ? null : routine;
    state.namedRank = null;
    render();
}

/**
 * A shared row opens into its ranks, and any other into its call stack.
 * @param {Row} row
 */
function toggleRow(row) {
    if (row.scene.data.perRow > 1) {
        goTo({...state.place, ranks: ranksOf([row])});
        return;
    }
    if (!state.opened.delete(row.key)) state.opened.add(row.key);
    refresh();
}

/**
 * Those of the place from the first of some rows to the last.
 * @param {Row[]} rows
 */
function ranksOf(rows) {
    const ends = rows.flatMap(row => [row.first, row.last]).flatMap(end => end === null ? [] : end);
    const first = Math.min(...ends), last = Math.max(...ends);
    const ranks = (state.place.ranks || allRanks()).filter(rank => rank >= first && rank <= last);
    return ranks.length && ranks.length < view.ranks ? ranks : state.place.ranks;
}

/** @param {number} factor of the length @param {number} fixed the part at which nothing moves */
function zoomTime(factor, fixed = 0.5) {
    const {from, to, ranks} = state.place;
    const length = Math.max((to - from) * factor, shortestWindow);
    glideTo({...fitWindow(from + (to - from - length) * fixed, length), ranks});
}

/** @param {number} part of the length @param {Place} start */
function panTime(part, {from, to, ranks} = state.place) {
    glideTo({...fitWindow(from + (to - from) * part, to - from), ranks});
}

/** @param {number} factor of their number @param {number} fixed @param {number} shift as parts */
function moveRanks(factor, fixed, shift = 0) {
    const shown = state.place.ranks || allRanks(), before = shown[shown.length - 1] - shown[0] + 1;
    const count = clamp((factor > 1 ? Math.ceil : Math.floor)(before * factor), 1, view.ranks);
    const first = clamp(Math.round(shown[0] + (before - count) * fixed + before * shift), 0,
                        view.ranks - count);
    glideTo({
        ...state.place,
        ranks: count < view.ranks ? allRanks().slice(first, first + count) : null
    });
}
