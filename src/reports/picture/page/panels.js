// What stands around the timeline: the findings, the buttons, the status and the legend.

const MOST_LEGEND_ENTRIES = 14;
const SAVE_LABEL = 'Save page';
const HELP =
    'Drag to zoom in time and ranks, or scroll; with Shift, drag to pan and scroll to ' +
    'zoom in ranks. Click a call to select its region, and a label to open its row. Keys: + and - ' +
    'zoom, \u2190 and \u2192 pan, [ and ] zoom in ranks, Page Up and Down pan them, \u2191 and ' +
    '\u2193 choose a row, Enter opens it, Space selects, Backspace goes back, and 0 resets.';

const findingsPanel = /** @type {HTMLElement} */ (document.getElementById('findings'));
const backButton = element('button', {id: 'back', onclick: goBack}, 'Back');
const pathField = element('input', {id: 'path', readOnly: true, ariaLabel: 'Path of this window'});
const saveButton = element('button', {id: 'save', onclick: savePage}, SAVE_LABEL);
saveButton.title = 'This page as one file with all its parts, to keep or mail';
const statusLine = element('p', {id: 'status'});
const errorLine = element('p', {id: 'error', className: 'warning'});
const legend = element('div', {id: 'legend'});
statusLine.setAttribute('role', 'status');
errorLine.setAttribute('role', 'alert');
tooltip.setAttribute('aria-live', 'polite');

/** @param {FindingsData} findings */
function showFindings({warnings, summary, places}) {
    fill(findingsPanel, [
        ...warnings.map(text => element('p', {className: 'warning'}, text)),
        ...summary.map((text, i) => {
            if (!places[i]) return element('p', {}, text);
            const [chain, routine, rank] = places[i];
            const onclick = () => {
                state.selected = routine || null;
                state.namedRank = rank;
                render();
            };
            return element('p', {}, element('a', {href: `#${chain}`, onclick}, text));
        })
    ]);
}

/** The anchor of the window in a mount; or else the steps that make it. */
function windowPath() {
    const chain = spellChain(state.place);
    if (!state.isMounted) return chain;
    const folder = decodeURIComponent(location.pathname.replace(/report\/[^/]*$/, ''));
    return `${folder}${chain}${chain && '/'}traces.otf2`.slice(location.protocol === 'file:' ? 0
                                                                                             : 1);
}

/** The Clipboard API is not there on a page that plain HTTP serves. */
function copyPath() {
    pathField.select();
    document.execCommand('copy');
}

/** A browser would follow a link to a file: URL rather than save what is there. */
async function savePage() {
    Object.assign(saveButton, {disabled: true, textContent: 'Saving\u2026'});
    try {
        const base64 = await loadFile('report/page/standalone.js', 'The page to save');
        const bytes = Uint8Array.from(atob(base64), letter => letter.charCodeAt(0));
        const href = URL.createObjectURL(new Blob([bytes], {type: 'text/html'}));
        element('a', {href, download: 'report.html'}).click();
    } catch (error) {
        state.error = /** @type {Error} */ (error).message;
    }
    Object.assign(saveButton, {disabled: false, textContent: SAVE_LABEL});
    render();
}

/** @param {keyof typeof state.overlays} name @param {string} label */
function overlaySwitch(name, label) {
    const box = element('input', {type: 'checkbox', id: name, checked: state.overlays[name]});
    box.onchange = () => {
        state.overlays[name] = box.checked;
        refresh();
    };
    return element('label', {}, box, label);
}

function makeToolbar() {
    return element('div', {id: 'toolbar'}, backButton,
                   element('button', {id: 'reset', onclick: () => goTo(wholePlace)}, 'Reset'),
                   element('button', {ariaLabel: 'Zoom in', onclick: () => zoomTime(0.5)}, '+'),
                   element('button', {ariaLabel: 'Zoom out', onclick: () => zoomTime(2)}, '\u2212'),
                   overlaySwitch('messages', 'Messages'), overlaySwitch('waits', 'Waits'),
                   overlaySwitch('critical', 'Critical path'), pathField,
                   element('button', {id: 'copy', onclick: copyPath}, 'Copy path'), saveButton);
}

function describeTimeline() {
    const {scene, rows} = layout, {from, to} = state.place, {overlays, data} = scene;
    const least = Math.max(
        ...rows.filter(row => state.opened.has(row.key)).map(row => finestRow(row).least), 0);
    const columns = Math.max(...rows.map(row => row.pixels.length), 1);
    const detail = rows.some(row => row.least)
                       ? `steps of ${showSeconds((scene.to - scene.from) / columns)}`
                       : 'every call';
    return [
        `${showSourceTime(from)} to ${showSourceTime(to)} in the source: ${
            showSeconds(to - from)}.`,
        !rows.length && 'There are no calls.',
        data.perRow > 1 &&
            `${showCount(data.perRow)} locations share a row; one that differs is its upper half.`,
        least && `Call stacks leave out calls of up to ${showSeconds(least)}.`,
        state.overlays.messages && overlays && overlays.messages.length < overlays.messageCount &&
            `${showCount(overlays.messages.length)} of ${showCount(overlays.messageCount)} ` +
                'messages are drawn.',
        data.tracksLeftOut && `${showCount(data.tracksLeftOut)} more metrics are not drawn.`,
        state.isMounted === false &&
            `Outside a mount, this page zooms only as far as its own data: to ${detail}.`,
        state.isMounted === false && !overlays && 'It has no overlays and no call tree.',
        state.loading && `Loading ${state.loading}\u2026`,
    ].filter(Boolean)
        .join(' ');
}

/** The routines that take most of the picture, and those that stand out in it. */
function legendRoutines() {
    /** @type {Map<number, number>} */
    const areas = new Map();
    /** @param {number} routine @param {number} area */
    const add = (routine, area) => areas.set(routine, (areas.get(routine) || 0) + area);
    for (let x = 0; x < layout.width; x += 2) {
        const time = timeAt(layout.left + x + 0.5);
        for (const row of layout.rows) {
            const outlier = outlierAt(row, time);
            partsAt(row, time).forEach(([routine, share]) => add(routine, share));
            if (outlier) add(outlier.routine, 0.5);
        }
    }
    if (state.selected !== null) add(state.selected, Infinity);
    const least = layout.width * layout.rows.length / 4000;
    return [...areas]
        .filter(([, area]) => area >= least)
        .sort((a, b) => b[1] - a[1])
        .slice(0, MOST_LEGEND_ENTRIES)
        .sort(compareParts)
        .map(([routine]) => routine);
}

function showPanels() {
    backButton.disabled = state.depth < 1;
    pathField.value = windowPath();
    saveButton.hidden = !state.isMounted;
    errorLine.textContent = state.error;
    statusLine.textContent = describeTimeline();
    const shown = legendRoutines();
    // Buttons that stay keep the focus.
    if (legend.dataset.routines !== `${shown} ${darkScheme.matches}`)
        fill(legend, shown.map(routineButton));
    legend.dataset.routines = `${shown} ${darkScheme.matches}`;
}
