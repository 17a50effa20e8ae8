// Loading the data of other views of the mount. A page that is opened as a file cannot fetch, so
// the data comes as scripts that call froomfsLoaded.

const MOST_LOADS_KEPT = 32;

/**
 * By URL, the latest last.
 * @type {Map<string, Promise<any>>}
 */
const loads = new Map();
let errorReads = 0;

/** @param {unknown} data */
function froomfsLoaded(data) {
    /** @type {HTMLScriptElement} */ (document.currentScript).loaded = data;
}

/**
 * Gives undefined if it fails, since a browser does not say why.
 * @param {string} src
 */
function loadScript(src) {
    return new Promise(resolve => {
        const script = element('script', {src});
        script.onload = script.onerror = () => {
            script.remove();
            resolve(script.loaded);
        };
        document.head.append(script);
    });
}

/**
 * The view's recent errors; undefined outside a mount.
 * @returns {Promise<string[] | undefined>}
 */
async function loadErrors() {
    if (!/\/report\/(index\.html)?$/.test(location.pathname)) return undefined;
    return loadScript(`../report/page/errors.js?${Date.now()}-${errorReads++}`);
}

/** @param {string} path */
async function explainFailure(path) {
    const errors = await loadErrors();
    if (!errors)
        return 'the mount does not answer. It may have ended, or its source may have changed.';
    const line = errors.reverse().find(each => path.startsWith(each.split(': ')[0]));
    return line ? line.slice(line.indexOf(': ') + 2)
                : 'the file "errors" of the mount may say why.';
}

/** @param {string} path from the page's view @param {string} subject of the error's message */
async function loadFile(path, subject) {
    const data = await loadScript(`../${path}`);
    if (data) return data;
    loads.delete(path);
    throw new Error(`${subject} could not be loaded: ${await explainFailure(path)}`);
}

/** @param {Place} place @param {'timeline' | 'tables' | 'overlays' | 'findings'} part */
function loadPart(place, part) {
    const chain = spellChain(place);
    const path = `${chain}${chain && '/'}report/page/${part}.js`;
    const load = loads.get(path) ||
                 loadFile(path, `The ${part} of ${chain || 'this view'}`).then(learnNames);
    loads.delete(path);
    loads.set(path, load);
    if (loads.size > MOST_LOADS_KEPT) loads.delete(loads.keys().next().value);
    return load;
}
