// What lies at a point of the timeline.

const MOST_PATH_LINES = 12;
/** A call that a window cuts is looked for in one that is so many times as long. */
const WIDENING = 30;

const tooltip = element('div', {id: 'tooltip', hidden: true});

/**
 * Where it is, on the canvas.
 * @type {{x: number, y: number} | null}
 */
let pointed = null;
let widening = 0;

/** @param {number} time */
function showSourceTime(time) {
    const {from, to} = state.place, offset = wholeTimeline.sourceStart;
    return showInstant(offset + time, Math.max((to - from) / 2000, 1e-9), offset + to);
}

/**
 * The calls at a point. Where a row has left out short ones, `parts` has what runs inside them.
 * @param {Lane} lane @param {Row} row @param {number} time
 */
function inspect({depth}, row, time) {
    const finest = finestRow(row), stack = stackAt(finest, time);
    if (depth !== undefined)
        return {finest, stack: stack.length > depth ? stack.slice(0, depth + 1) : [], parts: []};
    const parts = [...partsAt(row, time)].sort((a, b) => b[1] - a[1]);
    const isExact = !finest.least || stack.length && parts.length === 1 &&
                                         parts[0][0] === stack[stack.length - 1].routine;
    return {finest, stack, parts: isExact ? [] : parts};
}

/** @param {{x: number, y: number}} point */
function routineAt({x, y}) {
    const lane = laneAt(y), time = timeAt(x);
    if (!lane || !lane.row) return null;
    const {stack, parts} = inspect(lane, lane.row, time), outlier = outlierAt(lane.row, time);
    if (outlier && y <= lane.top + lane.height / 2) return outlier.routine;
    return parts.length ? parts[0][0] : stack.length ? stack[stack.length - 1].routine : null;
}

/** @param {Row} row @param {Call} call @param {number} depth */
function describeExtent(row, call, depth) {
    const {from, to, lacksStart, lacksEnd} = uncutCall(row, call, depth);
    const isCut = lacksStart || lacksEnd;
    if (isCut && state.isMounted) {
        const place = {
            ...fitWindow(from - (to - from) * WIDENING / 2, (to - from) * WIDENING),
            ranks: row.first === null || view.ranks < 2 ? null : [row.first]
        };
        // If that fails, the text stays true as it is.
        const widen = () => loadScene(place).then(showTooltip, () => {});
        if (spellChain(place) && !scenes.has(spellChain(place)))
            widening = setTimeout(widen, SETTLE_MS);
    }
    return `starts ${lacksStart ? 'by' : 'at'} ${showSourceTime(from)}, ` +
           `takes ${isCut ? 'at least ' : ''}${showSeconds(to - from)}`;
}

/** @param {number} routine @param {string} more */
function routineLine(routine, more = '') {
    return element('div', {}, swatch(routine), element('bdi', {}, routineOf(routine).name), more);
}

/** @param {Lane} lane @param {Row} row @param {number} x */
function describeRow(lane, row, x) {
    const time = timeAt(x), {finest, stack, parts} = inspect(lane, row, time);
    /** @param {string} text */
    const note = text => element('div', {className: 'faint'}, text);
    const lines = [note(`${row.title}, at ${showSourceTime(time)}`)];
    if (stack.length > MOST_PATH_LINES)
        lines.push(note(`${stack.length - MOST_PATH_LINES} outer calls, then`));
    lines.push(...stack.slice(-MOST_PATH_LINES).map(call => routineLine(call.routine)));
    if (stack.length)
        lines.push(element('div', {className: 'strong'},
                           describeExtent(finest, stack[stack.length - 1], stack.length - 1)));
    else if (!parts.length)
        lines.push(note(finest.least ? 'no call that is long enough to show' : 'no call'));
    if (parts.length)
        lines.push(note('Innermost calls around this time:'),
                   ...parts.map(([routine, share]) =>
                                    routineLine(routine, ` ${Math.round(share * 100)}%`)));
    const outlier = outlierAt(row, time);
    if (outlier)
        lines.push(
            note(`Unlike the others, ${outlier.rank === null ? 'one' : `rank ${outlier.rank}`}` +
                 ' is in'),
            routineLine(outlier.routine));
    return lines.concat(lane.depth === undefined ? describeOverlays(row, x).map(note) : []);
}

function showTooltip() {
    clearTimeout(widening);
    const lane = pointed && pointed.x >= layout.left ? laneAt(pointed.y) : undefined;
    tooltip.hidden = !lane;
    if (!pointed || !lane) return;
    if (lane.row) {
        fill(tooltip, describeRow(lane, lane.row, pointed.x));
    } else if (lane.track) {
        const time = timeAt(pointed.x), value = valueAt(lane.track, time);
        fill(tooltip, [`${lane.track.name}, at ${showSourceTime(time)}: ` +
                       (value === null ? 'no value' : showMetric(lane.track, value))]);
    }
    const box = canvas.getBoundingClientRect(), y = box.top + pointed.y;
    const room = document.documentElement.clientWidth - tooltip.offsetWidth - 4;
    const isAbove = y + tooltip.offsetHeight + 20 > innerHeight;
    tooltip.style.left = `${clamp(box.left + pointed.x + 14, 0, room)}px`;
    tooltip.style.top = `${Math.max(isAbove ? y - tooltip.offsetHeight - 12 : y + 16, 0)}px`;
}

/** @param {{x: number, y: number} | null} point */
function pointAt(point) {
    pointed = point;
    showTooltip();
}
