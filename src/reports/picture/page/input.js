// The pointer and the keyboard on the timeline.

/** A pointer that moves less, in pixels, clicks. */
const LEAST_DRAG = 5;

const rubberBand = element('div', {id: 'band', hidden: true});

/** @type {{x: number, y: number, pans: boolean, place: Place} | null} */
let drag = null;

/** @param {MouseEvent} event */
function pointOf(event) {
    const box = canvas.getBoundingClientRect();
    return {x: event.clientX - box.left, y: event.clientY - box.top};
}

/**
 * What a drag has chosen; null for all.
 * @param {{x: number, y: number}[]} corners
 */
function draggedOver([a, b]) {
    const [left, right] = [Math.min(a.x, b.x), Math.max(a.x, b.x)].map(
        x => clamp(x, layout.left, layout.left + layout.width));
    const lanes = rowLanes().filter(({top, height}) => top + height >= Math.min(a.y, b.y) &&
                                                       top <= Math.max(a.y, b.y));
    // A hand that means only time still strays into the next row.
    const meansRows = lanes.length && Math.abs(a.y - b.y) > Math.max(20, lanes[0].height);
    return {
        span: right - left >= LEAST_DRAG ? {left, right} : null,
        lanes: meansRows ? lanes : null
    };
}

/** @param {PointerEvent} event */
function onPointerDown(event) {
    if (event.button) return;
    const point = pointOf(event);
    drag = {...point, pans: event.shiftKey || point.y < AXIS_HEIGHT, place: state.place};
    canvas.setPointerCapture(event.pointerId);
}

/** @param {PointerEvent} event */
function onPointerMove(event) {
    const point = pointOf(event);
    canvas.style.cursor = point.y < AXIS_HEIGHT ? 'grab' : point.x < layout.left ? 'pointer' : '';
    pointAt(drag ? null : point);
    if (drag && drag.pans) {
        panTime((drag.x - point.x) / layout.width, drag.place);
    } else if (drag) {
        const {span, lanes} = draggedOver([drag, point]);
        const {left, right} = span || {left: layout.left, right: layout.left + layout.width};
        const top = lanes ? lanes[0].top : AXIS_HEIGHT, last = lanes && lanes[lanes.length - 1];
        rubberBand.hidden = !span && !lanes;
        Object.assign(rubberBand.style, {
            left: `${left}px`,
            width: `${right - left}px`,
            top: `${top}px`,
            height: `${(last ? last.top + last.height : layout.height) - top}px`
        });
    }
}

function endDrag() {
    drag = null;
    rubberBand.hidden = true;
}

/** @param {PointerEvent} event */
function onPointerUp(event) {
    const start = drag, point = pointOf(event), lane = laneAt(point.y);
    endDrag();
    if (!start || start.pans) return;
    const {span, lanes} = draggedOver([start, point]);
    if (span || lanes)
        goTo({
            ...span ? fitWindow(timeAt(span.left), timeAt(span.right) - timeAt(span.left))
                    : state.place,
            ranks: lanes ? ranksOf(lanes.map(each => each.row)) : state.place.ranks
        });
    else if (point.x >= layout.left)
        select(routineAt(point));
    else if (lane && lane.row)
        toggleRow(lane.row);
}

/**
 * Over the labels, the wheel scrolls the page.
 * @param {WheelEvent} event
 */
function onWheel(event) {
    const {x, y} = pointOf(event), scale = event.deltaMode ? 30 : 1;
    /** @param {number} delta */
    const factor = delta => 2 ** clamp(delta * scale / 240, -1, 1);
    if (x < layout.left) return;
    event.preventDefault();
    if (event.shiftKey)
        moveRanks(factor(event.deltaY || event.deltaX),
                  rowLanes().filter(lane => lane.top < y).length / layout.rows.length || 0);
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
        panTime(event.deltaX * scale / layout.width);
    else
        zoomTime(factor(event.deltaY), (x - layout.left) / layout.width);
}

function cursorIndex() {
    return layout.rows.findIndex(row => row.key === state.cursor);
}

/**
 * The keyboard points at the middle of its row.
 * @param {number} rows
 */
function moveCursor(rows) {
    const lane = rowLanes()[clamp(cursorIndex() + rows, 0, layout.rows.length - 1)];
    if (!lane) return;
    state.cursor = lane.row.key;
    pointAt({x: layout.left + layout.width / 2, y: lane.top + lane.height / 2});
    render();
}

/** @param {number} factor */
function zoomRanksAtCursor(factor) {
    moveRanks(factor,
              cursorIndex() < 0 ? 0.5 : cursorIndex() / Math.max(layout.rows.length - 1, 1));
}

/** @type {Map<string, () => void>} */
const KEYS = new Map(Object.entries({
    '+': () => zoomTime(0.5),
    '=': () => zoomTime(0.5),
    '-': () => zoomTime(2),
    'ArrowLeft': () => panTime(-0.2),
    'ArrowRight': () => panTime(0.2),
    ']': () => zoomRanksAtCursor(0.5),
    '[': () => zoomRanksAtCursor(2),
    'PageUp': () => moveRanks(1, 0, -1),
    'PageDown': () => moveRanks(1, 0, 1),
    'ArrowUp': () => moveCursor(-1),
    'ArrowDown': () => moveCursor(1),
    'Enter': () => cursorIndex() >= 0 && toggleRow(layout.rows[cursorIndex()]),
    ' ': () => select(pointed && routineAt(pointed)),
    'Escape': () => {
        endDrag();
        select(null);
    },
    'Backspace': goBack,
    '0': () => goTo(wholePlace),
}));

/** @param {KeyboardEvent} event */
function onKey(event) {
    const action = KEYS.get(event.key);
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
}

function listenToTimeline() {
    canvas.addEventListener('pointerdown', onPointerDown);
    canvas.addEventListener('pointermove', onPointerMove);
    canvas.addEventListener('pointerup', onPointerUp);
    canvas.addEventListener('pointercancel', endDrag);
    canvas.addEventListener('pointerleave', () => pointAt(null));
    canvas.addEventListener('blur', () => pointAt(null));
    canvas.addEventListener('wheel', onWheel, {passive: false});
    canvas.addEventListener('keydown', onKey);
}
