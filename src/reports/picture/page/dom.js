// Making elements. Text from a trace only ever becomes a text node.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
function element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
}

/** @param {Element} parent @param {(Node | string)[]} children */
function fill(parent, children) {
    parent.textContent = '';
    parent.append(...children);
}

/**
 * The data that the page holds itself, or null.
 * @param {string} part
 */
function embedded(part) {
    const script = document.getElementById(`${part}-data`);
    return script && learnNames(JSON.parse(script.textContent || ''));
}

/**
 * A colour of the style sheet.
 * @param {string} name
 */
function themeColour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * Sizes a canvas in CSS pixels.
 * @param {HTMLCanvasElement} target @param {number[]} size
 */
function prepareCanvas(target, [width, height]) {
    target.width = Math.round(width * devicePixelRatio);
    target.height = Math.round(height * devicePixelRatio);
    target.style.height = `${height}px`;
    const context = /** @type {CanvasRenderingContext2D} */ (target.getContext('2d'));
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = '12px sans-serif';
    context.textBaseline = 'middle';
    context.imageSmoothingEnabled = false;
    return context;
}
