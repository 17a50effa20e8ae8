// Tables that sort and search: the profile and the call tree.

const FIRST_ROWS = 25;

/** Rows with a depth form a tree, in which siblings are sorted and a match keeps its callers. */
class Table {
    /**
     * @param {string} id @param {string} heading @param {string} nameTitle
     * @param {TableColumn[]} columns @param {number} sortedBy a column, or -1 for the name
     */
    constructor(id, heading, nameTitle, columns, sortedBy) {
        this.titles = [nameTitle, ...columns.map(column => column.title)];
        this.columns = columns;
        this.sortedBy = sortedBy;
        this.isReversed = false;
        this.showsAll = false;
        /** @type {TableRow[]} */
        this.rows = [];
        this.search = element('input', {
            type: 'search',
            placeholder: 'Search',
            ariaLabel: `Search: ${heading}`,
            oninput: () => this.render()
        });
        this.note = element('p');
        this.table = element('table');
        this.more = element('button', {
            onclick: () => {
                this.showsAll = !this.showsAll;
                this.render();
            }
        });
        this.section = element('section', {id}, element('h2', {}, heading, this.search), this.note,
                               element('div', {className: 'wide'}, this.table), this.more);
    }

    /** @param {TableRow} a @param {TableRow} b */
    compare(a, b) {
        const order = this.sortedBy < 0 ? a.name.localeCompare(b.name, 'en', {numeric: true})
                                        : b.values[this.sortedBy] - a.values[this.sortedBy];
        return this.isReversed ? -order : order;
    }

    arrange() {
        /** @typedef {{row: TableRow, children: Branch[]}} Branch */
        /** @type {Branch[][]} */
        const levels = [[]];
        for (const row of this.rows) {
            const depth = row.depth || 1;
            levels[depth - 1].push({row, children: levels[depth] = []});
        }
        const wanted = this.search.value.toLowerCase();
        /** @type {(branches: Branch[]) => TableRow[]} */
        const flatten = branches =>
            branches.sort((a, b) => this.compare(a.row, b.row)).flatMap(({row, children}) => {
                const below = flatten(children);
                return below.length || row.name.toLowerCase().includes(wanted) ? [row, ...below]
                                                                               : [];
            });
        return flatten(levels[0]);
    }

    /** @param {string} title @param {number} column */
    renderTitle(title, column) {
        const isSorted = column === this.sortedBy, rises = this.isReversed !== column < 0;
        const onclick = () => {
            this.isReversed = isSorted && !this.isReversed;
            this.sortedBy = column;
            this.render();
            this.table.querySelectorAll('button')[column + 1].focus();
        };
        return element('th', {
            className: column < 0 ? 'text' : '',
            ariaSort: isSorted ? rises ? 'ascending' : 'descending' : 'none'
        },
                       element('button', {onclick}, title));
    }

    /** @param {TableRow} row */
    renderRow({name, values, routine, depth = 1}) {
        const first = element('td', {className: 'text'},
                              routine === undefined ? name : routineButton(routine));
        first.style.paddingLeft = `${Math.min(depth, 40) * 12}px`;
        return element(
            'tr', {}, first,
            ...this.columns.map((column, i) => element('td', {}, column.show(values[i]))));
    }

    render() {
        const rows = this.arrange();
        fill(this.table, [
            element('tr', {}, ...this.titles.map((t, i) => this.renderTitle(t, i - 1))),
            ...(this.showsAll ? rows : rows.slice(0, FIRST_ROWS)).map(row => this.renderRow(row))
        ]);
        this.more.hidden = rows.length <= FIRST_ROWS;
        this.more.textContent = this.showsAll ? 'Show fewer' : `Show all ${showCount(rows.length)}`;
        markSelected();
    }

    /** @param {TableRow[]} rows @param {string} note */
    show(rows, note) {
        this.rows = rows;
        this.note.textContent = note;
        this.render();
    }
}

/** @param {number} routine */
function routineButton(routine) {
    return element('button',
                   {className: 'routine', value: `${routine}`, onclick: () => select(routine)},
                   swatch(routine), element('bdi', {}, routineOf(routine).name));
}

function markSelected() {
    for (const button of document.querySelectorAll('button'))
        if (button.className === 'routine')
            button.setAttribute('aria-pressed', `${button.value === `${state.selected}`}`);
}

/** @type {TableColumn[]} */
const FIGURE_COLUMNS = [
    {title: 'calls', show: showCount},
    {title: 'inclusive', show: showSeconds},
    {title: 'exclusive', show: showSeconds},
    {title: 'share', show: showShare},
    {title: 'max of a rank', show: showSeconds},
    {title: 'on', show: rank => rank < 0 ? '-' : `${rank}`},
];

const profileTable = new Table('profile', 'Profile', 'region', FIGURE_COLUMNS, 2);
const treeTable = new Table('calltree', 'Call tree', 'path', FIGURE_COLUMNS, 1);

/** @param {Place} place @param {TablesData} data @param {string} subject what they are of */
function showProfiles(place, data, subject) {
    /** @type {(figures: Figures) => TableRow} */
    const toRow = ([routine, calls, inclusive, exclusive, max, rank, depth]) => ({
        name: routineOf(routine).name,
        routine,
        depth,
        values: [
            calls, inclusive, exclusive, (depth ? inclusive : exclusive) / data.seconds || 0, max,
            rank === null ? -1 : Number(rankInPage(place, rank))
        ]
    });
    /** @param {Figures[]} rows @param {number} count @param {string} kind */
    const note = (rows, count, kind) =>
        `${subject} Share and max are of ${kind} time.` +
        (rows.length < count ? ` These are the ${showCount(rows.length)} most expensive of ` +
                                   `${showCount(count)}.`
                             : '');
    profileTable.show(data.regions.map(toRow), note(data.regions, data.regionCount, 'exclusive'));
    treeTable.show(data.paths.map(toRow), note(data.paths, data.pathCount, 'inclusive'));
}
