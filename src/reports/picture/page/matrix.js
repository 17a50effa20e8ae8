// The messages between ranks, as a heat map and as a table.

const HEATS = ['#fde3c8', '#fbbd85', '#f59045', '#e05f25', '#b23517', '#741a10'];
const MAP_MARGIN = 44, MAP_SIDE = 320;

const pairTable =
    new Table('matrix', 'Communication matrix', 'sender to receiver',
              [{title: 'messages', show: showCount}, {title: 'bytes', show: showBytes}], 1);
const heatMap = element('canvas', {id: 'heat', ariaLabel: 'Bytes by pair of ranks'});
pairTable.note.after(heatMap);

/** @param {Place} place @param {TablesData} data @param {string} subject */
function showMatrix(place, {pairs, perCell}, subject) {
    const ranks = place.ranks || allRanks(), cells = Math.ceil(ranks.length / perCell);
    const names =
        Array.from({length: cells},
                   (_, cell) => spellRanks(ranks.slice(cell * perCell, (cell + 1) * perCell)));
    const most = Math.max(...pairs.map(pair => pair[3]), 1);
    const rows =
        pairs.map(([from, to, ...values]) => ({name: `${names[from]} to ${names[to]}`, values}));
    pairTable.section.hidden = !pairs.length && !spellChain(place);
    pairTable.show(
        rows,
        `${subject} ` + (pairs.length
                             ? `Senders are rows and receivers columns; the strongest colour is ${
                                   showBytes(most)}.`
                             : 'No message is sent between these ranks.'));
    heatMap.hidden = !pairs.length;

    const pitch = MAP_SIDE / cells, side = MAP_MARGIN + MAP_SIDE;
    const context = prepareCanvas(heatMap, [side, side]);
    const heats = darkScheme.matches ? [...HEATS].reverse() : HEATS;
    context.fillStyle = themeColour('ground');
    context.fillRect(MAP_MARGIN, MAP_MARGIN, MAP_SIDE, MAP_SIDE);
    for (const [from, to, , bytes] of pairs) {
        context.fillStyle = heats[Math.max(Math.ceil(bytes / most * heats.length) - 1, 0)];
        context.fillRect(MAP_MARGIN + to * pitch, MAP_MARGIN + from * pitch, pitch, pitch);
    }
    context.fillStyle = themeColour('faint');
    context.textAlign = 'center';
    for (let cell = 0; cell < cells; cell += Math.ceil(48 / pitch)) {
        const middle = MAP_MARGIN + (cell + 0.5) * pitch;
        context.fillText(`${ranks[cell * perCell]}`, middle, MAP_MARGIN - 10);
        context.fillText(`${ranks[cell * perCell]}`, MAP_MARGIN / 2, middle);
    }
    heatMap.onpointermove = ({offsetX, offsetY}) => {
        const [from, to] = [offsetY, offsetX].map(at => Math.floor((at - MAP_MARGIN) / pitch));
        const row = rows[pairs.findIndex(pair => pair[0] === from && pair[1] === to)];
        heatMap.title = row ? `${row.name}: ${showBytes(row.values[1])}` : '';
    };
}
