// The records of workflows/studio/views.py, as the page gets them.

type Asked = "hand" | "doubt" | "check" | "random";
type Action = "label" | "exclude" | "pass";
type Interval = [number, number];

interface Card {
  id: string;
  name: string;
  labels: string[] | null;
  excluded: boolean;
  missing: boolean;
  confirmed: boolean;
  reviewed: boolean;
  suggested: string[] | null;
  note: string | null;
  asked: Asked;
}

interface Section {
  cards: Card[];
  title: string | null;
  note: string | null;
  photos: number;
  whole: string | null;
}

interface Page {
  sections: Section[];
  next: number | null;
}
interface Questions {
  cards: Card[];
  left: number;
}
interface Folder {
  path: string;
  parent: string | null;
  folders: Record<string, string>;
  photos: number;
}

interface Job {
  number: number;
  kind: string;
  stage: string;
  done: number;
  total: number | null;
  running: boolean;
  cancelled: boolean;
  error: string | null;
}

interface Summary {
  name: string;
  task: "classes" | "tags";
  photos: number;
  classes: { name: string; photos: number }[];
  counts: Record<string, number>;
  run: number | null;
  undo: string | null;
  notices: string[];
}

interface State {
  revision: number;
  job: Job | null;
  summary: Summary | null;
}

interface Batch {
  number: number;
  folder: string;
  added_on: string;
  photos: number;
  sorted_by: number | null;
  counts: Record<string, number>;
  questions: number;
  unchecked: number;
  withheld: number;
  errors: { value: number; interval: Interval; photos: number } | null;
  sentence: string | null;
}

interface Score {
  title: string;
  value: number;
  interval: Interval;
  sentence: string;
}
interface Run {
  number: number;
  trained_at: string;
  photos: number;
  scored: number;
  value: number;
  interval: Interval;
}

interface Model {
  labelled: number;
  fair: number;
  changed: number;
  obstacle: string | null;
  runs: Run[];
  score: Score | null;
  measure: string;
  sentences: string[];
  comparison: string | null;
  sealed: number;
  looks: number;
  test: Score | null;
}

// The page's own.

/** One screen. It is told of each new state, and offered each key that no field or dialog takes. */
interface View {
  element: HTMLElement;
  update?(): void;
  key?(event: KeyboardEvent): boolean;
  undone?(ids: string[]): void;
  close?(): void;
}

/** What the bar of labels acts on. */
interface Target {
  /** The selected photos, or else the one in view. */
  cards(): Card[];
  selected(): number;
  decide(action: Action, labelsOf: (card: Card) => string[] | null): void;
  /** Puts a tag on, or takes it off. */
  toggle(tag: string): void;
  focus(): void;
}
