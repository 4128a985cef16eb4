"""An International Skat Server of the tests' own, on loopback. It has one client, and plays the other seats itself."""

import random
import re
import socket
import threading
from collections import Counter
from contextlib import suppress

from support import some_move
from tricklab.agents import load_agent
from tricklab.simulator import Skat

PASSWORD = "s3cret-word"
NOISE = [
    "clients + eve 0 E 12 1500.0 0 0 user 0",
    "tables + .9 3 0 eve . . -1",
    "yell eve \x1b[2Jtable .7 ada play 0 p",
    "table .9 eve play 0 18 240.0 240.0 240.0",
    "table .9 stop",
    "invite eve .9 pw",
    "text 3 a\x01\x02b",
    "table",
    "",
]
CALLS = {"pass": "p", "hold": "y", "pickup": "s"}
KINDS = {"diamonds": "D", "hearts": "H", "spades": "S", "clubs": "C", "grand": "G", "null": "N"}
TERMS = {"ouvert": "O", "hand": "H", "schneider": "S", "schwarz": "Z"}


def letters(declaration):
    kind, *terms = declaration.split()
    if kind != "null" and "ouvert" in terms:
        return KINDS[kind] + "O"
    terms += ["schneider"] * ("schwarz" in terms)
    return KINDS[kind] + "".join(letter for term, letter in TERMS.items() if term in terms)


def is_stopped(deal):
    """Whether the server ends the game here, since an announcement has failed."""
    if deal.phase != "play" or deal.trick or deal.kind == "null":
        return False
    others = [seat for seat in range(3) if seat != deal.declarer]
    if "schwarz" in deal.declaration or "ouvert" in deal.declaration:
        return any(deal.tricks[seat] for seat in others)
    return "schneider" in deal.declaration and sum(deal.trick_points[seat] for seat in others) > 30


class IssServer:
    """Runs `script(server)` in a thread. Whatever fails there is raised at the end of the block."""

    def __init__(self, script, seed=0, you="ada", seats=3):
        self.rng, self.you, self.seats, self.clock = random.Random(seed), you, seats, 240.0
        self.noise = random.Random(seed)  # apart from the games, since the number of lines depends on the timing
        self.others = ["kermit", "kermit:2", "zoot"][: seats - 1]
        self.met, self.records, self.views, self.totals = Counter(), [], [], Counter()
        self.listener, self.connection, self.failure = socket.create_server(("127.0.0.1", 0)), None, None
        self.listener.settimeout(60)
        self.may_cross = False  # whether a move of the client's may be on its way although the game has ended
        self.port, self.thread = self.listener.getsockname()[1], threading.Thread(target=self._run, args=(script,))

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.thread.join()
        if self.failure:
            raise self.failure

    def _run(self, script):
        try:
            script(self)
        except BaseException as error:
            self.failure = error
        finally:
            self.hang_up()
            self.listener.close()

    # Lines.

    def accept(self):
        self.connection = self.listener.accept()[0]
        self.connection.settimeout(60)
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.connection.makefile("r", encoding="utf-8")

    def hang_up(self):
        if self.connection:
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)
            self.stream.close()
            self.connection.close()

    def say(self, line):
        data = line.encode() + b"\n"
        cut = self.noise.randrange(len(data)) if self.noise.random() < 0.1 else 0
        self.met["pieces"] += cut > 0
        for piece in (data[:cut], data[cut:]):
            self.connection.sendall(piece)

    def tell(self, line):
        if self.noise.random() < 0.1:
            self.met["lobby"] += 1
            self.say(self.noise.choice(NOISE))
        self.say(f"table .7 {self.you} {line}")

    def hear(self):
        while (line := self.stream.readline().strip()) == "time":
            self.say("time 2026-01-01 12:00:00")
        return line

    def expect(self, line):
        assert (heard := self.hear()) == line, f"expected {line!r}, and heard {heard!r}"

    # The lobby and the table.

    def log_in(self):
        self.accept()
        self.expect("ada")
        self.say("password:")
        self.expect(PASSWORD)
        self.say("Welcome ada:1 to this server, version 14.11033")

    def seat(self):
        self.say(f"create .7 {self.you} {self.seats} -1 {self.seats} ? ? ? 0")

    def state(self, names=None, ready=False, running=False):
        names = names or [self.you, *self.others]
        blocks = [f"{x} . 0 0 0 {self.totals[x]} 0 0 0 {int(ready or x != self.you)}" for x in names]
        blocks += [". . 0 0 0 0 0 0 0 0"] * (4 - len(names))
        self.tell(
            f"state {self.seats} {' '.join([*names, '.', '.', '.'][:4])} {' '.join(blocks)} {str(running).lower()} 1"
        )

    def open_table(self):
        self.log_in()
        self.expect(f"create / {self.seats}")
        self.seat()
        self.state([self.you])
        self.expect(f"table .7 {self.you} invite {' '.join(x.partition(':')[0] for x in self.others)}")
        self.state()

    def get_ready(self):
        """A move may have crossed the end of its game."""
        while (line := self.hear()).startswith(f"table .7 {self.you} play ") and self.may_cross:
            self.met["crossed"] += 1
            self.may_cross = False
            self.tell("error play : _game_not_started")
        assert line == f"table .7 {self.you} ready", line
        self.may_cross = False
        self.state(ready=True)

    def let_go(self):
        while (line := self.hear()) != f"table .7 {self.you} leave":
            assert self.may_cross, line
        self.say(f"destroy .7 {self.you}")
        self.expect("")

    # A game.

    def start(self, seat, more=""):
        self.seat_of_client, self.names = seat, self.others[:3]
        if seat is not None:
            self.names = [*self.others[:seat], self.you, *self.others[seat:2]]
        self.tell(f"start 1 {' '.join(f'{name} {self.clock}' for name in self.names)}{more}")

    def play(self, who, move, seen=None):
        """`seen` is what the client is told of the move."""
        self.moves.append((who, move, seen or move))
        self.tell(f"play {who} {seen or move} {self.clock} {self.clock} {self.clock}")

    def deal(self, deal, seat):
        self.moves, piles = [], [*deal.hands[:3], deal.dealt_skat]
        self.start(seat, " w (;GM[Skat]MV[];)" * (seat is None))
        self.tell("go")
        seen = (pile if seat in (at, None) else ["??"] * len(pile) for at, pile in enumerate(piles))
        self.play("w", ".".join(card for pile in piles for card in pile), "|".join(map(".".join, seen)))

    def end(self, record):
        self.records += [record] * (self.seat_of_client is not None)
        self.tell(f"end {record}")
        self.state()

    def clients_move(self):
        *head, move = self.hear().split()
        assert head == ["table", ".7", self.you, "play"], [*head, move]
        return move

    def return_in_mid_game(self):
        self.hang_up()
        self.log_in()
        self.seat()
        self.state(running=True)
        self.start(
            self.seat_of_client, f" ! (;GM[Skat]MV[{' '.join(f'{who} {seen}' for who, _, seen in self.moves)} ];)"
        )

    def declare(self, deal, head, discards, is_split):
        """Announce a declaration that has been made in the deal."""
        who, shown = deal.declarer, deal.hands[deal.declarer] * ("O" in head)
        seen = discards if self.seat_of_client in (who, None) else ["??"] * len(discards)
        if is_split:
            self.play(who, head)
        lead = [] if is_split else [head]
        self.play(who, ".".join([*lead, *discards]), ".".join([*lead, *seen, *shown]))

    def make(self, deal, words, is_split=False):
        """Make a move, or two discards and a declaration."""
        who, phase = deal.seat_to_move, deal.phase
        for word in words:
            if who == self.seat_of_client:
                self.views.append(deal.view(who).to_json())
            deal.play(word)
        if phase in ("pickup", "discard") and words != ["pickup"]:
            return self.declare(deal, letters(words[-1]), words[:-1], is_split and len(words) > 1)
        self.play(who, CALLS.get(words[0], words[0]))
        if words == ["pickup"]:
            skat = ".".join(deal.dealt_skat)
            self.play("w", skat, None if self.seat_of_client in (who, None) else "??.??")
        return None

    def words_of(self, deal, move):
        """Our words for the client's move. Playing them fails if it is illegal."""
        head, *discards = move.split(".")
        if deal.phase not in ("pickup", "discard") or head == "s":
            return [next((word for word, letter in CALLS.items() if letter == move), move)]
        trial = deal.copy()
        for card in discards:
            trial.play(card)
        return [*discards, next(x for x in trial.legal_moves() if x != "pickup" and letters(x) == head)]

    def own_words(self, deal, is_wild):
        trial, words = deal.copy(), []
        while not words or (trial.phase in ("discard", "declare") and words != ["pickup"]):
            view = trial.view(trial.seat_to_move)
            words.append(some_move(trial, self.rng) if is_wild else load_agent("heuristic", Skat()).act(view, 0))
            trial.play(words[-1])
        return words

    def live_game(self, seat, has_faults=True):
        """Play a game with the client in a seat, or for None sitting out."""
        rng, deal, ending, resigned = self.rng, Skat().deal(seed=self.rng.randrange(10**9)), None, set()
        is_wild = has_faults and rng.random() < 0.5
        self.get_ready()
        self.deal(deal, seat)
        self.met["sitting out"] += seat is None
        while not ending and not deal.is_over and not is_stopped(deal):
            is_clients, luck = deal.seat_to_move == seat, rng.random() if has_faults else 1
            other = rng.choice([own for own in range(3) if own != seat])
            if luck < 0.004 and is_clients and deal.phase == "play":
                ending = "timeout while thinking"
                self.play("w", f"TI.{seat}")
            elif luck < 0.015 and deal.trick and seat is not None:
                self.met["return in mid-trick"] += 1
                self.return_in_mid_game()
            elif luck < 0.04 and deal.phase == "play" and other not in resigned:
                resigned.add(other)
                self.play(other, "RE")
                self.met["resignation out of turn"] += other != deal.seat_to_move
                ending = "resigned" if other == deal.declarer or len(resigned) == 2 else None
            elif luck < 0.06 and deal.phase == "play" and deal.declarer != seat:
                self.met["shown cards"] += 1
                self.play(deal.declarer, "SC", ".".join(["SC", *deal.hands[deal.declarer]]))
            else:
                words = self.words_of(deal, self.clients_move()) if is_clients else self.own_words(deal, is_wild)
                is_split = not is_clients and rng.random() < 0.5
                self.met["split declaration"] += is_split and len(words) > 1
                self.met["open game"] += "ouvert" in words[-1]
                self.make(deal, words, is_split)
        self.may_cross = bool(ending) and deal.seat_to_move == seat
        if not ending and any(deal.hands[:3]) and deal.kind:
            ending = (
                "lost null"
                if deal.is_over
                else f"failed {'schneider' if 'schneider' in deal.declaration else 'schwarz'}"
            )
        self.met[ending or "played out"] += 1
        self.totals.update(dict(zip(self.names, deal.scores, strict=True)))
        players = "".join(f"P{at}[{name}]" for at, name in enumerate(self.names))
        result = "passed" if deal.is_over and not deal.kind else f"d:{deal.declarer}"
        moves = " ".join(f"{who} {move}" for who, move, _ in self.moves)
        self.end(f"(;GM[Skat]ID[{len(self.records)}]{players}MV[{moves} ]R[{result}] ;)")

    def real_game(self, record, start, seat):
        """Tell the client a recorded game from a seat. It must make that seat's moves, and no others."""
        tokens = re.search(r"MV\[([^]]*)\]", record)[1].split()
        moves, piles = list(zip(tokens[2::2], tokens[3::2], strict=True)), tokens[1].replace("|", ".").split(".")
        self.get_ready()
        self.deal(start, seat)
        declarer, head, is_picked_up = None, None, False
        for at, (who, move) in enumerate(moves):
            first, *rest = move.split(".")
            is_game, is_own = bool(re.fullmatch("[DHSCGN][OHSZ]*", first)), who == str(seat)
            is_second_half = head is not None and who != "w"
            is_cut_short = is_game and is_picked_up and not rest and moves[at + 1][0] == "w"
            if is_own and first not in ("RE", "SC", "??") and not is_second_half and not is_cut_short:
                sent = self.clients_move()
                assert sent == move or (is_game and sent[0] == move[0]), (sent, move)
            if first == "s":
                declarer, is_picked_up = who, True
            if who == "w" and first not in ("TI", "LE") and declarer != str(seat):
                move = "??.??"
            elif is_game and is_picked_up and not rest:
                head = first
            elif is_game or is_second_half:
                discards = ([first, *rest] if is_second_half else rest)[: 2 * is_picked_up]
                held = [x for x in piles[10 * int(who) :][:10] + piles[30:] * is_picked_up if x not in discards]
                seen = discards if is_own else ["??"] * len(discards)
                move, head = ".".join([*[first] * is_game, *seen, *held * ("O" in (head or first))]), None
            self.play(who, move)
        self.may_cross = True
        self.end(record)
