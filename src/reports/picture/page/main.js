// Puts the live page in the place of the fixed one, and keeps it in step with the state.

const main = /** @type {HTMLElement} */ (document.querySelector('main'));
const tablesPanel = element('div', {id: 'tables'}, ...main.querySelectorAll('section'));

let isRenderDue = false;
/**
 * What the tables show.
 * @type {typeof state.tables | null}
 */
let shownTables = null;

function showTables() {
    const {place, data} = state.tables;
    tablesPanel.classList.toggle(
        'stale', Boolean(state.isMounted) && spellChain(place) !== spellChain(state.place));
    if (!data || shownTables === state.tables) return;
    shownTables = state.tables;
    const subject = `Of ${spellChain(place) || 'the whole view'}.`;
    if (!profileTable.section.isConnected)
        fill(tablesPanel, [profileTable.section, treeTable.section, pairTable.section]);
    showProfiles(place, data, subject);
    showMatrix(place, data, subject);
}

function render() {
    main.setAttribute('aria-busy', 'true');
    if (isRenderDue) return;
    isRenderDue = true;
    requestAnimationFrame(() => {
        isRenderDue = false;
        drawTimeline();
        showPanels();
        showTables();
        markSelected();
        showTooltip();
        main.classList.toggle('loading', Boolean(state.loading));
        main.setAttribute('aria-busy', `${Boolean(state.loading) || state.isMounted === null}`);
    });
}

/** They are of the whole view, and so are loaded once. */
async function loadFindings() {
    const progress = element('p', {}, 'Looking for what to mend first\u2026');
    fill(findingsPanel, [...findingsPanel.querySelectorAll('.warning'), progress]);
    try {
        showFindings(await loadPart(wholePlace, 'findings'));
    } catch (error) {
        Object.assign(progress,
                      {className: 'warning', textContent: /** @type {Error} */ (error).message});
    }
}

async function start() {
    const {overlays} = wholeScene, fewMessages = 300;
    state.overlays.messages =
        Boolean(overlays && overlays.messageCount && overlays.messageCount <= fewMessages);
    if (state.findings) showFindings(state.findings);
    canvas.setAttribute('aria-label', 'Timeline');
    canvas.setAttribute('aria-describedby', 'help');
    const fixedMatrix = main.querySelector('svg[aria-label^=Bytes]');
    tablesPanel.append(fixedMatrix || '');
    fill(main, [
        makeToolbar(), errorLine, element('div', {id: 'frame'}, canvas, rubberBand), legend,
        statusLine, element('p', {id: 'help'}, HELP), tablesPanel, tooltip
    ]);
    document.body.className = 'live';
    listenToTimeline();
    addEventListener('popstate', followAddress);
    addEventListener('resize', render);
    darkScheme.addEventListener('change', () => {
        shownTables = null;
        render();
    });
    followAddress();
    state.isMounted = Boolean(await loadErrors());
    if (!state.isMounted && state.findings) addEmbeddedScenes(state.findings);
    if (state.isMounted && !state.findings) loadFindings();
    refresh();
}

start();
