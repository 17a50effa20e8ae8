// What ../data*.c write. Ranks are those of the view that the data is of, and ticks count from its
// start. A routine has the same number in all windows of a view.

interface Data {
    routines: [routine: number, name: string, work: number][];
}

interface ViewData extends Data {
    resolution: number;
    ranks: number;
    /** This plus a kind of work stands for the minor routines of that kind. */
    routineCount: number;
    others: [name: string, rgb: string][];
    colours: [routine: number, rgb: string][];
}

interface FindingsData extends Data {
    warnings: string[];
    /** The first ones have a place each. */
    summary: string[];
    places: [chain: string, routine: number, rank: number | null][];
}

interface RowData {
    place: [firstRank: number | null, lastRank: number | null, thread: number | null, name: string];
    /** Its locations that have calls. Without any, the rest is left out. */
    callers: number;
    /** For each column, pairs of a routine and its percentage; 0 repeats the column before. */
    pixels?: (number[] | 0)[];
    /** Of a shared row, in fours: column, columns, routine and rank. */
    outliers?: number[];
    /** Of any other, in fours: ticks from the end before to its own, ticks, depth and routine. */
    calls?: number[];
    /** Calls of up to so many ticks are left out. */
    least?: number;
}

interface Track {
    name: string;
    unit: string;
    isRate: number;
    values: (number | null)[];
}

interface TimelineData extends Data {
    sourceStart: number;
    ticks: number;
    perRow: number;
    coarseness: number;
    rows: RowData[];
    tracks: Track[];
    tracksLeftOut: number;
}

type Figures = [routine: number, calls: number, inclusive: number, exclusive: number, max: number,
                maxRank: number | null, depth?: number];

interface TablesData extends Data {
    seconds: number;
    regionCount: number;
    regions: Figures[];
    pathCount: number;
    /** Depth first. */
    paths: Figures[];
    perCell: number;
    pairs: [sender: number, receiver: number, messages: number, bytes: number][];
}

/** Rows are those of the same view's timeline. */
interface OverlaysData extends Data {
    messageCount: number;
    messages: [fromRow: number, sent: number, toRow: number, received: number, bytes: number][];
    critical: [row: number | null, from: number, to: number][];
    waits: [row: number, from: number, to: number, cause: string, source: number | null][];
    /** For each row, a digit for each column: the ninths of it that are spent waiting. */
    waiting: string[];
}

// The script's own. Times are seconds from the start of the page's view, and ranks are that view's.

interface Place {
    from: number;
    to: number;
    /** In rising order; null for all. */
    ranks: number[] | null;
}

interface Call {
    from: number;
    to: number;
    routine: number;
}

interface Row {
    scene: Scene;
    index: number;
    /** The same for one location in all scenes. */
    key: string;
    label: string;
    title: string;
    first: number | null;
    last: number | null;
    callers: number;
    pixels: [routine: number, share: number][][];
    outliers: {routine: number, rank: number | null}[];
    /** By depth, then by time. */
    calls: Call[][];
    least: number;
}

/** The timeline of one place. */
interface Scene extends Place {
    data: TimelineData;
    rows: Row[];
    overlays: OverlaysData | null;
}

/** A stripe of the canvas. */
interface Lane {
    top: number;
    height: number;
    row?: Row;
    /** With it, the lane is a level of the row's call stack. */
    depth?: number;
    track?: Track;
}

interface Layout {
    scene: Scene;
    rows: Row[];
    lanes: Lane[];
    left: number;
    width: number;
    height: number;
}

type Rgb = number[];

interface TableColumn {
    title: string;
    show: (value: number) => string;
}

interface TableRow {
    name: string;
    values: number[];
    routine?: number;
    depth?: number;
}

interface HTMLScriptElement {
    loaded?: unknown;
}
