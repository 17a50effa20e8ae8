// Drawing the timeline: its axis, rows, call stacks and metrics.

/** @typedef {CanvasRenderingContext2D} Context */

/**
 * What a row does at a time. Where its columns are wider than a pixel, its calls may tell more.
 * @param {Row} row @param {number} time @returns {[number, number][]}
 */
function partsAt(row, time) {
    const {scene, pixels} = row;
    const pixel = (state.place.to - state.place.from) / layout.width;
    if (!row.least && (scene.to - scene.from) / pixels.length > 3 * pixel) {
        const call = stackAt(row, time).pop();
        return call && routineOf(call.routine).work < view.others.length ? [[call.routine, 1]] : [];
    }
    return pixels[columnAt(scene, pixels.length, time)] || [];
}

/**
 * In any of the columns that the pixel at this time covers.
 * @param {Row} row @param {number} time
 */
function outlierAt({scene, pixels, outliers}, time) {
    const half = (state.place.to - state.place.from) / layout.width / 2;
    const last = columnAt(scene, pixels.length, time + half);
    for (let x = columnAt(scene, pixels.length, time - half); x <= last; x++)
        if (outliers[x]) return outliers[x];
    return null;
}

/**
 * Is the selected routine among so many of the outermost calls?
 * @param {Row} row @param {number} time @param {number} depth
 */
function isInSelected(row, time, depth = Infinity) {
    return state.selected !== null &&
           stackAt(row, time).slice(0, depth).some(call => call.routine === state.selected);
}

/** Paints columns of stacked colours, which is too slow with one rectangle each. */
class Painter {
    /** @param {number} height */
    constructor(height) {
        this.image = new ImageData(layout.width, height);
        this.words = new Uint32Array(this.image.data.buffer);
        this.ground = parseRgb(themeColour('ground'));
        /** For the next strokes. */
        this.isInSelected = false;
        /** Outside the selected routine, and inside. */
        this.colours = [0, 1].map(() => new Map([[-1, Painter.pack(this.ground)]]));
    }

    /** @param {Rgb} rgb */
    static pack(rgb) {
        return new Uint32Array(Uint8Array.of(...rgb, 255).buffer)[0];
    }

    /** @param {number} x @param {number} top @param {number} end @param {number} routine or -1 */
    stroke(x, top, end, routine) {
        const known = this.colours[Number(this.isInSelected)];
        let word = known.get(routine);
        if (word === undefined) {
            word = Painter.pack(shownColour(routine, this.ground, this.isInSelected));
            known.set(routine, word);
        }
        for (let y = top; y < end; y++) this.words[y * layout.width + x] = word;
    }

    /** @param {number} x @param {Lane} lane @param {[number, number][]} parts */
    stack(x, {top, height}, parts) {
        let end = top + height, sum = 0;
        for (const [routine, share] of parts) {
            sum += share;
            const least = routine === state.selected ? 2 : end === top + height ? 1 : 0;
            const y = clamp(Math.round(top + height * (1 - sum)), top, end - least);
            this.stroke(x, y, end, routine);
            end = y;
        }
        this.stroke(x, top, end, -1);
    }
}

/**
 * The rows, below the share of all of them.
 * @param {Context} context
 */
function drawRows(context) {
    const lanes = rowLanes(), last = lanes[lanes.length - 1];
    const painter = new Painter(last ? last.top + last.height : ROWS_TOP);
    const callers = lanes.reduce((sum, {row}) => sum + Math.max(row.callers, 1), 0);
    for (let x = 0; x < layout.width; x++) {
        const time = timeAt(layout.left + x + 0.5);
        /** @type {Map<number, number>} */
        const all = new Map();
        let areAllInSelected = true;
        for (const lane of lanes) {
            const parts = partsAt(lane.row, time), outlier = outlierAt(lane.row, time);
            painter.isInSelected = isInSelected(lane.row, time);
            if (!painter.isInSelected) areAllInSelected = false;
            painter.stack(x, lane, parts);
            if (outlier)
                painter.stroke(x, lane.top, lane.top + (lane.height >> 1), outlier.routine);
            for (const [routine, share] of parts)
                all.set(routine, (all.get(routine) || 0) + share * lane.row.callers / callers);
        }
        painter.isInSelected = areAllInSelected;
        painter.stack(x, {top: AXIS_HEIGHT, height: OVERVIEW_HEIGHT}, [...all].sort(compareParts));
    }
    const {width, height} = painter.image, copy = element('canvas', {width, height});
    /** @type {Context} */ (copy.getContext('2d')).putImageData(painter.image, 0, 0);
    context.drawImage(copy, layout.left, 0);
}

/**
 * Marks where it cuts the text off, or part of a number would pass for the whole.
 * @param {Context} context @param {string} text @param {number[]} box
 */
function drawText(context, text, [x, y, width]) {
    const letters = [...text], part = width / context.measureText(text).width;
    const kept = letters.slice(0, Math.max(Math.floor(letters.length * part) - 1, 0));
    context.fillText(part < 0.9 ? `${kept.join('')}\u2026` : text, x, y + 1, width);
}

/** @param {Context} context @param {Lane} lane @param {Row} row @param {number} depth */
function drawLevel(context, {top, height}, row, depth) {
    const ground = parseRgb(themeColour('ground'));
    for (const call of row.calls[depth].filter(isInPlace)) {
        const x = Math.max(xOf(call.from), layout.left);
        const width = Math.min(xOf(call.to), layout.left + layout.width) - x;
        const rgb =
            shownColour(call.routine, ground, isInSelected(row, (call.from + call.to) / 2, depth));
        context.fillStyle = `rgb(${rgb})`;
        context.fillRect(x, top, width > 4 ? width - 1 : Math.max(width, 0.5), height);
        context.fillStyle = inkOn(rgb);
        if (width > 24)
            drawText(context, routineOf(call.routine).name, [x + 3, top + height / 2, width - 6]);
    }
}

/**
 * Names what a row does for long at a stretch.
 * @param {Context} context @param {Lane} lane @param {Row} row
 */
function drawNames(context, {top, height}, row) {
    const ground = parseRgb(themeColour('ground'));
    for (let x = 0, start = 0, open = -1; x <= layout.width; x++) {
        const parts = x < layout.width ? partsAt(row, timeAt(layout.left + x + 0.5)) : [];
        const [routine] = parts.find(([, share]) => share > 0.9) || [-1];
        if (routine === open) continue;
        if (open >= 0 && x - start > 48) {
            const middle = timeAt(layout.left + (start + x) / 2);
            context.fillStyle = inkOn(shownColour(open, ground, isInSelected(row, middle)));
            drawText(context, routineOf(open).name,
                     [layout.left + start + 4, top + height / 2, x - start - 8]);
        }
        [start, open] = [x, routine];
    }
}

/** @param {Track} track @param {number} time */
function valueAt({values}, time) {
    return values[columnAt(layout.scene, values.length, time)];
}

/** @param {Context} context @param {Lane} lane @param {Track} track */
function drawTrack(context, {top, height}, track) {
    const values =
        Array.from({length: layout.width}, (_, x) => valueAt(track, timeAt(layout.left + x + 0.5)));
    const known = values.flatMap(value => value === null ? [] : value);
    const low = track.isRate ? 0 : Math.min(...known), high = Math.max(...known);
    context.fillStyle = themeColour('ground');
    context.fillRect(layout.left, top, layout.width, height);
    context.fillStyle = themeColour('faint');
    values.forEach((value, x) => {
        const bar = value === null ? 0 : 1 + ((value - low) / (high - low) || 0) * (height - 1);
        context.fillRect(layout.left + x, top + height - bar, 1, bar);
    });
    const range = known.length ? `${showMetric(track, low)} to ${showMetric(track, high)}` : 'none';
    drawText(context, `${track.name}: ${range}`, [layout.left, top - 9, layout.width]);
}

/**
 * It has the source's time.
 * @param {Context} context
 */
function drawAxis(context) {
    const offset = wholeTimeline.sourceStart;
    const from = offset + state.place.from, to = offset + state.place.to;
    const room = 30 + 7 * showInstant(to, (to - from) / 20, to).length;
    const least = (to - from || 1e-9) * room / layout.width;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find(factor => power * factor >= least) || 10);
    context.fillStyle = themeColour('faint');
    for (let i = Math.ceil(from / step - 1e-6), n = 0; i * step <= to && n < 100; i++, n++) {
        const x = Math.round(xOf(i * step - offset)), text = showInstant(i * step, step, to);
        const width = context.measureText(text).width;
        context.fillRect(x, AXIS_HEIGHT - 6, 1, 6);
        if (x + width / 2 < layout.left + layout.width) context.fillText(text, x - width / 2, 9);
    }
}

/** @param {Context} context */
function drawLabels(context) {
    context.fillStyle = themeColour('faint');
    context.fillText('all', 14, AXIS_HEIGHT + OVERVIEW_HEIGHT / 2);
    let free = 0;
    for (const {top, height, row} of rowLanes()) {
        const y = top + height / 2, hasCursor = row.key === state.cursor;
        const isNamed = state.namedRank !== null && hasRank(row, state.namedRank);
        context.fillStyle = themeColour(isNamed ? 'warning' : hasCursor ? 'accent' : 'ink');
        if (hasCursor || isNamed) context.fillRect(layout.left - 4, top, 3, height);
        if (y < free) continue;
        free = y + 14;
        context.fillText(state.opened.has(row.key) ? '\u25be' : '\u25b8', 2, y + 1);
        drawText(context, row.label, [14, y, layout.left - 18]);
    }
}

function drawTimeline() {
    layout = layOut();
    const context = prepareCanvas(canvas, [layout.left + layout.width, layout.height]);
    drawRows(context);
    for (const lane of layout.lanes) {
        if (lane.track)
            drawTrack(context, lane, lane.track);
        else if (lane.row && lane.depth !== undefined)
            drawLevel(context, lane, lane.row, lane.depth);
        else if (lane.row && lane.height >= 14)
            drawNames(context, lane, lane.row);
    }
    drawAxis(context);
    drawLabels(context);
    drawOverlays(context);
}
