"""The journal that the Slurm controller of each release saved opens whole."""

import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parents[1] / "examples" / "slurm"))

from journal import Journal, Order  # noqa: E402


class ReleasedJournalTest(unittest.TestCase):
    def test_each_field_of_1_0_keeps_its_meaning(self):
        journal = Journal.load(HERE / "1.0" / "journal.json")
        start = Order(job="41", nodes=["a1", "a2"], restarts=0, deadline=1700000900, is_move=False)
        move = Order("17", ["b3"], 2, 1700000960, is_move=True, reservation="rackfit-17")
        self.assertEqual(journal.orders, [start, move])
        self.assertEqual(journal.plan, [move])
        self.assertEqual(journal.withdrawn, {"23": 1700001800})

    def test_nothing_is_lost_when_it_is_saved_again(self):
        released = Journal.load(HERE / "1.0" / "journal.json")
        with tempfile.TemporaryDirectory() as folder:
            released.save(Path(folder, "journal.json"))
            self.assertEqual(Journal.load(Path(folder, "journal.json")), released)


if __name__ == "__main__":
    unittest.main()
