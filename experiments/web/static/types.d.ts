// What the server sends. People are numbered as players, clockwise.

type Rules = Record<string, any>;
type Played = [player: number, move: string];
/** A step of a working: a pattern with # for its numbers, and then those. */
type Step = string[];

interface Seat {
  name: string;
  bot?: string | null;
  is_host?: boolean;
  is_away?: boolean;
  is_online?: boolean;
}

interface Room {
  kind: "table" | "counter";
  game: string;
  rules: Rules;
  seats: (Seat | null)[];
  /** Whether this browser may do what a host does. */
  leads: boolean;
  you?: number | null;
  stage?: "lobby" | "playing" | "over";
  length?: number;
  is_solo?: boolean;
  /** How many of the table's matches are over. */
  records?: number;
  /** A counter's: what its form needs to know of the rules. */
  facts?: any;
  /** Whether it is the lowest total that matters. */
  counts_losses?: boolean;
  may_remove: boolean;
}

interface Deal {
  number: number;
  step: number;
  phase: string;
  dealer: number;
  /** Those who have cards. A card that lies face down is null. */
  seats: { player: number; cards: (string | null)[]; tricks: number }[];
  to_move: number | null;
  calls: Played[];
  trick: Played[];
  last_trick: { cards: Played[]; winner: number } | null;
  legal: string[];
  /** The game's own: what all know, and what this seat knows besides. */
  facts: any;
  own: any;
  played_for?: number[];
  may_undo?: boolean;
  aside?: string[];
}

interface SheetRow {
  scores: number[];
  totals: number[];
  dealer: number;
  /** In a counter: the index of its first entry, and of the one after its last. */
  entries: [number, number];
  [column: string]: any;
}

interface Sheet {
  rows: SheetRow[];
  totals: number[];
  winners: number[];
}

interface Due {
  asks: string;
  number: number;
  cards: number;
  dealer: number;
  playing: number[];
  sitting_out: number[];
  player: number | null;
  bets: number[];
  forbidden_bet: number | null;
  weight: string | null;
  special: string[];
  penalties: Record<number, number>;
  /** The index of its round's first entry. */
  first: number;
}

interface State {
  room: Room;
  deal: Deal;
  result: any;
  sheet: Sheet;
  counter: { step: number; entries: any[]; next: Due | null };
}

interface News {
  kind: string;
  player: number;
  move?: string | null;
}

interface RuleOption {
  name: string;
  default: any;
  choices: any[] | null;
  range: [number, number] | null;
  /** For one that is typed as text, its most characters. */
  longest?: number;
}

interface Menu {
  games: Record<
    string,
    { options: RuleOption[]; paper_options: RuleOption[]; on_paper: [number, number]; usual: Rules }
  >;
  /** The games that each bot plays. */
  bots: Record<string, string[]>;
  longest_name: number;
}

interface Declaration {
  move: string;
  kind: string;
  terms: string[];
  value?: number;
  matadors?: number;
  is_overbid?: boolean;
  most_matadors?: number;
}

// What the pages are built from.

interface VNode {
  tag: string;
  props: Record<string, any>;
  children: (VNode | string)[];
}
type Child = VNode | string | number | false | null | undefined | Child[];

/** A game's part of the pages. */
interface GamePages {
  /** The cards that stand for it on the first page. */
  emblem: string[];
  /** The options that a lobby shows at once. The others are its house rules. */
  basics: string[];
  /** Changes the rules that depend on one which has just been set. */
  settle(rules: Rules, changed: string): Rules;
  /** What an option is when it is not set. */
  usual(option: RuleOption, rules: Rules): any;
  /** The greatest value that an option may have. */
  most(option: RuleOption, rules: Rules): number;
  /** A move in words, and in short for the eye. */
  say(move: string, phase?: string): string;
  show(move: string): Child;
  /** Whether a player's last call is still to be shown beside them. */
  isNews(move: string, deal: Deal): boolean;
  contract(deal: Deal): Child;
  /** What stands under a player's name. */
  seatNote(deal: Deal, player: number): Child;
  /** What lies in the middle before the first lead. */
  middle(deal: Deal): Child;
  prompt(deal: Deal): string;
  controls(deal: Deal): Child;
  result(state: State, row: SheetRow): Child;
  rowLabel(row: SheetRow): Child;
  cellNote(row: SheetRow, player: number): Child;
  /** The counter's form for what comes next, and for changing the row with an index. */
  entryForm(due: Due): Child;
  correction(index: number): Child;
}
