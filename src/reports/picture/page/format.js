'use strict';
// Quantities as text, the way the reports show them.

/** @type {[string, number][]} */
const TIME_UNITS = [['s', 1], ['ms', 1e-3], ['us', 1e-6], ['ns', 1e-9]];

/** @param {number} seconds */
function timeUnit(seconds) {
    return TIME_UNITS.find(([, size]) => seconds >= size * 0.9995) || TIME_UNITS[3];
}

/** @param {number} number */
function threeDigits(number) {
    return number.toFixed(number >= 99.95 ? 0 : number >= 9.995 ? 1 : 2);
}

/** @param {number} seconds */
function showSeconds(seconds) {
    const [unit, size] = timeUnit(seconds);
    return seconds ? `${threeDigits(seconds / size)} ${unit}` : '0';
}

/**
 * A point in time, in the unit that suits `largest`, with the digits that tell steps apart.
 * @param {number} seconds @param {number} step @param {number} largest
 */
function showInstant(seconds, step, largest) {
    const [unit, size] = timeUnit(largest);
    const digits = clamp(Math.ceil(-Math.log10(step / size) - 1e-6), 0, 12);
    return `${(seconds / size).toFixed(digits)} ${unit}`;
}

/** @param {number} count */
function showCount(count) {
    return count.toLocaleString('en-US');
}

/** @param {number} bytes */
function showBytes(bytes) {
    const power = clamp(Math.floor(Math.log2(bytes) / 10), 0, 6);
    return power ? `${threeDigits(bytes / 1024 ** power)} ${' KMGTPE'[power]}iB` : `${bytes} B`;
}

/** @param {number} share */
function showShare(share) {
    return `${(share * 100).toFixed(1)}%`;
}

/** @param {Track} track @param {number} value */
function showMetric(track, value) {
    const power = clamp(Math.floor(Math.log10(Math.abs(value)) / 3), 0, 5);
    const digits = Number((value / 1000 ** power).toPrecision(4));
    const unit = track.unit.replace(/^#$/, '') + (track.isRate ? '/s' : '');
    return `${digits} ${' kMGTP'[power].trim()}${unit}`.trim();
}

/** @param {number} number @param {number} low @param {number} high */
function clamp(number, low, high) {
    return Math.max(low, Math.min(number, high));
}
