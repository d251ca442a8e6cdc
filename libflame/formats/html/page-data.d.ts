// What flame-page-data.c writes into the page. Only the type checker reads this file.
// Times are in nanoseconds.

/** Each member has an item for each label. Label 0 is the root of every graph. */
interface Labels {
  name: string[];
  /** Empty unless the name is a short form, as in C++. */
  fullName: string[];
  /** Of a beginning such as "[SIG] ", which is the first thing to go where room is short. */
  prefixLength: number[];
  location: string[];
  hue: number[];
  /** 1 for a function from samples, and 0 for a scope. */
  sampled: number[];
}

/** Each array has an item for each node. */
interface TreeData {
  /** False if the lightest functions are left out. */
  isComplete: boolean;
  label: number[];
  parent: number[];
  total: number[];
  self: number[];
  calls?: number[];
  cpu?: number[];
}

interface Column {
  title: string;
  /** The rows, in ascending order. */
  order: number[];
  /** The name and the location have no cells of their own. */
  cells?: string[];
}

interface TableData {
  label: number[];
  /** 1 for a row of spans, which have no box in the graph. */
  span?: number[];
  columns: Column[];
}

/** What the graph and the table are about: a finding, a stall, a frame, or the whole profile. */
interface Subject {
  /** For the address. This, the title and the place are empty for the whole profile. */
  id: string;
  title: string;
  place: string;
  /** Where else the time went. */
  details: string[];
  /** What to say in place of an empty graph. */
  nothing: string;
  /** The label that is to blame. */
  culprit?: number;
  /** The text for a bug report. */
  report?: string;
  tree: TreeData;
  table: TableData;
}

/** The whole profile under one setting of the switches. */
interface View extends Subject {
  show: string;
  folds: boolean;
  totals: string;
}

/** Of very many frames, only some are here. The arrays of numbers have an item for each of those. */
interface Frames {
  /** Each is the worst of so many. */
  step: number;
  lateCount: number;
  /** From 1, among all frames. */
  number: number[];
  start: number[];
  interval: number[];
  late: number[];
  phases: { name: string; time: number[] }[];
  /** The number of each loop's first frame. The name is empty if there is no other loop. */
  loops: { name: string; first: number }[];
  /** The late frames that have a graph. */
  worst: Subject[];
}

interface PageData {
  firstTab: string;
  filter: string;
  notes: string[];
  views: View[];
  summary: { figures: string; nothing: string; notes: string[]; findings: Subject[] };
  stalls: { figures: string; count: number; list: Subject[]; startups: Subject[] };
  frames: Frames;
  labels: Labels;
}

type LabelTest = (label: number) => boolean;

/** A way to what a search has found outside the graph. */
interface Detour {
  title: string;
  follow(): void;
}

/** TypeScript knows this method only from version 4.9. */
interface CanvasPath {
  roundRect(x: number, y: number, width: number, height: number, radius: number): void;
}
