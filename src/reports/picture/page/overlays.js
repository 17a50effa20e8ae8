// Messages, waits and the critical path, over the rows.

/** @param {number} ticks of the scene that is drawn */
function sceneTime(ticks) {
    return layout.scene.from + ticks / view.resolution;
}

/**
 * Hatches each column as high as its share of waiting.
 * @param {Context} context @param {string[]} all
 */
function drawWaits(context, all) {
    const tile = element('canvas', {width: 4, height: 4});
    const pen = /** @type {Context} */ (tile.getContext('2d'));
    pen.globalAlpha = 0.55;
    for (let i = 0; i < 4; i++) pen.fillRect(i, 3 - i, 1, 1);
    context.fillStyle = context.createPattern(tile, 'repeat') || '#000';
    for (const {top, height, row} of rowLanes()) {
        const digits = all[row.index], ticks = layout.scene.data.ticks / digits.length;
        let column = 0;
        for (const run of digits.match(/(.)\1*/g) || []) {
            const from = Math.max(xOf(sceneTime(column * ticks)), 0);
            column += run.length;
            const to = Math.min(xOf(sceneTime(column * ticks)), canvas.clientWidth);
            if (to > from) context.fillRect(from, top, to - from, height * Number(run[0]) / 9);
        }
    }
}

/**
 * @param {Context} context @param {OverlaysData['messages']} messages
 * @param {Map<number | null, number>} heights of the rows that are shown
 */
function drawMessages(context, messages, heights) {
    const lines = new Path2D(), dots = new Path2D();
    for (const [fromRow, sent, toRow, received] of messages) {
        const from = heights.get(fromRow), to = heights.get(toRow), x = xOf(sceneTime(received));
        if (from === undefined || to === undefined) continue;
        lines.moveTo(xOf(sceneTime(sent)), from);
        lines.lineTo(x, to);
        dots.rect(x - 1.5, to - 1.5, 3, 3);
    }
    context.fillStyle = context.strokeStyle = themeColour('ink');
    context.globalAlpha = messages.length > 300 ? 0.35 : 0.7;
    context.stroke(lines);
    context.fill(dots);
    context.globalAlpha = 1;
}

/**
 * @param {Context} context @param {OverlaysData['critical']} intervals
 * @param {Map<number | null, number>} heights
 */
function drawCriticalPath(context, intervals, heights) {
    const work = new Path2D(), jumps = new Path2D();
    /** @param {number} ticks */
    const place = ticks => clamp(xOf(sceneTime(ticks)), 0, canvas.clientWidth + 9);
    intervals.forEach(([row, from, to], i) => {
        const y = heights.get(row), before = i ? heights.get(intervals[i - 1][0]) : undefined;
        if (y === undefined) return;
        work.moveTo(place(from), y);
        work.lineTo(place(to), y);
        jumps.moveTo(place(from), before || y);
        jumps.lineTo(place(from), y);
    });
    context.strokeStyle = '#000';
    context.lineWidth = 5;
    context.stroke(work);
    context.strokeStyle = '#ffe600';
    context.lineWidth = 3;
    context.stroke(work);
    context.lineWidth = intervals.length > 200 ? 0.3 : 1;
    context.stroke(jumps);
}

/** @param {Context} context */
function drawOverlays(context) {
    const data = layout.scene.overlays;
    if (!data) return;
    /** @param {number} part */
    const heights = part =>
        new Map(rowLanes().map(({top, height, row}) => [row.index, top + height * part]));
    context.beginPath();
    context.rect(layout.left, 0, layout.width, layout.height);
    context.clip();
    if (state.overlays.waits) drawWaits(context, data.waiting);
    if (state.overlays.messages) drawMessages(context, data.messages, heights(0.5));
    if (state.overlays.critical) drawCriticalPath(context, data.critical, heights(0.85));
}

/**
 * What the overlays have at a point.
 * @param {Row} row @param {number} x
 */
function describeOverlays(row, x) {
    const {scene} = layout, time = timeAt(x), lines = [];
    if (!scene.overlays) return [];
    const {waits, messages} = scene.overlays;
    const wait = waits.find(([index, from, to]) => index === row.index && sceneTime(from) <= time &&
                                                   time < sceneTime(to));
    if (wait && state.overlays.waits) {
        const [, from, to, cause, source] = wait;
        lines.push(`waits ${showSeconds((to - from) / view.resolution)}` +
                   `${source === null ? '' : ` for rank ${rankInPage(scene, source)}`}: ${cause}`);
    }
    /** @param {number} index @param {number} ticks */
    const isNear = (index, ticks) => index === row.index && Math.abs(xOf(sceneTime(ticks)) - x) < 4;
    const message = messages.find(each => isNear(each[0], each[1]) || isNear(each[2], each[3]));
    if (message && state.overlays.messages) {
        const [from, sent, to, received, bytes] = message;
        lines.push(
            `${showBytes(bytes)} from ${scene.rows[from].label} to ${scene.rows[to].label}, ` +
            `in ${showSeconds((received - sent) / view.resolution)}`);
    }
    return lines;
}
