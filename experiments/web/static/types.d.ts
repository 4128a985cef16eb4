// What the server sends. People are numbered as players, clockwise.

type Rules = Record<string, any>;
type Played = [player: number, move: string];
/** A step of a working. */
type Step = [code: string, values: Record<string, number>];

interface Seat {
  name: string;
  bot?: string | null;
  is_host?: boolean;
  is_away?: boolean;
  is_online?: boolean;
}

interface Room {
  kind: "table" | "counter" | "match";
  game: string;
  rules: Rules;
  seats: (Seat | null)[];
  /** Whether this browser may do what a host does. */
  leads: boolean;
  you?: number | null;
  stage?: "lobby" | "playing" | "over";
  length?: number;
  is_solo?: boolean;
  /** The figures of the rules page. */
  guide: any;
  /** The number of the table's latest match, from 1. */
  match?: number;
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
  /** Whether the last card shown will lose the deal, unless it is taken back. */
  is_lost?: boolean;
  aside?: string[];
}

/** A finished match's totals less the table's average, by player. Chance alone keeps `play` within the `margin`. */
interface Luck {
  shares: { cards: number; play: number }[];
  margin: number;
  /** How many deals had a hint, an undo or a stand-in. */
  aided: number;
}

interface SheetRow {
  scores: number[];
  totals: number[];
  dealer: number;
  [column: string]: any;
}

interface Sheet {
  rows: SheetRow[];
  totals: number[];
  winners: number[];
}

/** How a deal of a counter begins, which the server says in advance. */
interface Planned {
  cards: number;
  dealer: number;
  playing: number[];
  sitting_out: number[];
  special: string[];
  /** At Ascenseur: what the hook denies the dealer, by the sum of the others' bets. */
  forbidden: (number | null)[];
}

/** A deal of a counter, with its entries so far. */
interface Round extends Planned {
  index: number;
  /** The index of its first entry. */
  from: number;
  entries: any[];
  isOver: boolean;
  /** Whether the server has scored all that comes before it. */
  isSettled: boolean;
  /** Whether the server lacks some of its entries. */
  isWaiting: boolean;
  /** Whether the row with its index on the server's sheet is this deal. */
  isOnSheet: boolean;
}

interface State {
  room: Room;
  deal: Deal;
  result: any;
  sheet: Sheet;
  counter: {
    step: number;
    entries: any[];
    is_ended: boolean;
    next: { special: string[]; weight: string | null; bock_rounds?: number } | null;
  };
  /** If there are fewer `rounds` than the `length`, they repeat. */
  plan: { length: number; rounds: Planned[] };
}

interface Refused {
  code: string;
  values?: Record<string, string | number>;
  /** In a counter: which entry it is, and in which deal. */
  entry?: { index: number; number: number | null };
}

// What the browser keeps.

/** `entries` take the place of `count` from `at` on. */
interface Change {
  at: number;
  count: number;
  entries: any[];
}

interface Outbox {
  version: 1;
  /** The server's entries at its `step`, and what they should be. */
  base: any[];
  step: number;
  entries: any[];
  /** For each of those its index in `base`, or if it is new a name of its own. */
  origins: (number | string)[];
  /** The command that is on its way, with the origins of the list that it makes. */
  sent?: { id: string; changes: Change[]; origins: (number | string)[] };
  refusal?: Refused;
  /** Whether the entries have changed since they were last sent. */
  isChanged?: boolean;
}

/** Those of release 0.1 have only a name, a kind, a game and `people`. */
interface Evening {
  name: string;
  kind: string;
  game: string;
  people?: string[];
  match?: number;
  seats?: Seat[];
  totals?: number[];
  played?: number;
  isOver?: boolean;
  isFollowed?: boolean;
  date?: number;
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
    { options: RuleOption[]; paper_options: RuleOption[]; on_paper: [number, number]; usual: Rules; guide: any }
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
  /** Makes the options fit one another. */
  settle(rules: Rules): Rules;
  /** The changes that setting one option stands for. */
  implied(name: string, value: any, rules: Rules): Rules;
  /** Whether an option has a meaning beside the others. */
  applies(name: string, rules: Rules): boolean;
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
  /** A line that explains what is special about a deal. */
  remark(deal: Deal): Child;
  prompt(deal: Deal): string;
  controls(deal: Deal): Child;
  result(state: State, row: SheetRow): Child;
  rowLabel(row: SheetRow): Child;
  cellNote(row: SheetRow, player: number): Child;
  /** The figures at the end of the rules page. */
  guide(figures: any): Child;
  counter: CounterPages;
}

/** A game's part of the counter. */
interface CounterPages {
  endsRound(entry: any): boolean;
  /** Whether an entry changes the plan of the deals that follow. */
  changesSeating(entry: any): boolean;
  /** Whether a deal can be put in or taken out, so that those after it move. */
  movesDeals: boolean;
  heading(due: Round): Child;
  entryForm(due: Round): Child;
  forFollowers(due: Round): Child;
  /** The form for a deal among the others. What is typed goes into `draft`. */
  correction(round: Round, draft: any, save: (entries: any[]) => void): Child;
  /** A deal's entries in a line. */
  summary(round: Round): string;
}
