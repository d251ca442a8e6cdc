// What flame-page-data.c writes into the page. Only the type checker reads this file.

/** Each member has an item for each label. */
interface Labels {
  name: string[];
  location: string[];
  hue: number[];
  /** 1 for a function from samples, and 0 for a scope. */
  sampled: number[];
}

/** Each member has an item for each node. `offset` and `width` are in nanoseconds. */
interface TreeData {
  /** False if the lightest functions are left out. */
  isComplete: boolean;
  label: number[];
  parent: number[];
  offset: number[];
  width: number[];
  total: string[];
  share: string[];
  self: string[];
  calls: string[];
  cpu?: string[];
}

interface Column {
  title: string;
  /** The rows, in ascending order. */
  order: number[];
  /** The name and the location have no cells of their own. */
  cells?: string[];
}

interface TableData {
  filter: string;
  label: number[];
  /** A column that the profile lacks is null. */
  columns: (Column | null)[];
}

interface Stall {
  description: string;
  place: string;
  tree: TreeData;
  culprit?: number;
}

/** The whole profile under one setting of the switches. */
interface View {
  show: string;
  folds: boolean;
  summary: string;
  nothing: string;
  table: TableData;
  tree: TreeData;
}

interface PageData {
  stallSummary: string;
  views: View[];
  stallCount: number;
  stalls: Stall[];
  startups: Stall[];
  notes: string[];
  labels: Labels;
}

type LabelTest = (label: number) => boolean;

/** TypeScript knows this method only from version 4.9. */
interface CanvasPath {
  roundRect(x: number, y: number, width: number, height: number, radius: number): void;
}
