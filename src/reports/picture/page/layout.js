// Where things lie on the timeline's canvas, in CSS pixels.

const AXIS_HEIGHT = 24, OVERVIEW_HEIGHT = 36, LEVEL_HEIGHT = 16, TRACK_HEIGHT = 52;
const DEEPEST_LEVEL = 100;
const ROWS_TOP = AXIS_HEIGHT + OVERVIEW_HEIGHT + 8;

const canvas = element('canvas', {id: 'timeline', tabIndex: 0});

/**
 * Of what is drawn now.
 * @type {Layout}
 */
let layout = {scene: wholeScene, rows: [], lanes: [], left: 0, width: 1, height: 1};

/** @returns {Layout} */
function layOut() {
    const scene = sceneFor(state.place), rows = rowsIn(scene, state.place);
    const pitch = clamp(Math.floor(520 / rows.length), scene.data.perRow > 1 ? 9 : 5, 34);
    const longest = Math.max(...rows.map(row => row.label.length));
    const left = Math.round(clamp(24 + 7 * longest, 48, Math.min(canvas.clientWidth / 4, 200)));
    /** @type {Lane[]} */
    const lanes = [];
    let top = ROWS_TOP;
    for (const row of rows) {
        lanes.push({top, height: pitch - (pitch > 16 ? 3 : pitch > 6 ? 1 : 0), row});
        top += pitch;
        if (!state.opened.has(row.key)) continue;
        const finest = finestRow(row);
        const levels = finest.calls.filter(level => level.some(isInPlace)).length;
        for (let depth = 0; depth < Math.min(levels, DEEPEST_LEVEL); depth++, top += LEVEL_HEIGHT)
            lanes.push({top, height: LEVEL_HEIGHT - 1, row: finest, depth});
        top += 6;
    }
    for (const track of scene.data.tracks) {
        lanes.push({top: top + 20, height: TRACK_HEIGHT - 20, track});
        top += TRACK_HEIGHT;
    }
    return {
        scene,
        rows,
        lanes,
        left,
        width: Math.max(canvas.clientWidth - left, 1),
        height: top + 2
    };
}

/** @param {Call} call */
function isInPlace({from, to}) {
    return to > state.place.from && from < state.place.to;
}

/** @param {number} time */
function xOf(time) {
    const {from, to} = state.place;
    return layout.left + ((time - from) / (to - from) || 0) * layout.width;
}

/** @param {number} x */
function timeAt(x) {
    const {from, to} = state.place;
    return from + (x - layout.left) / layout.width * (to - from);
}

/** @param {number} y */
function laneAt(y) {
    return layout.lanes.find(({top, height}) => y >= top && y < top + height + 3);
}

/** The lanes of rows, without those of their stacks. */
function rowLanes() {
    return layout.lanes.flatMap(({top, height, row, depth}) =>
                                    row && depth === undefined ? {top, height, row} : []);
}
