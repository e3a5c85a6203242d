"""ELMo (Peters et al. 2018): a character CNN under two stacks of LSTMs, which read in opposite directions."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from biowarehouse.models.tagging.arrays.neural.batches import Batch, Layout, ranges
from biowarehouse.models.tagging.arrays.neural.layers import SENTENCE_END, SENTENCE_START, CharacterCnn
from biowarehouse.models.tagging.arrays.neural.runtime import tensor

State = tuple[Tensor, Tensor]


class ProjectedLstm(nn.Module):
    """TensorFlow's LSTM cell. torch's own cannot clip its memory and output, as the published weights need."""

    def __init__(self, dim: int, cells: int, cell_clip: float | None, output_clip: float | None) -> None:
        super().__init__()
        self.gates = nn.Linear(2 * dim, 4 * cells)  # From the input and the last output, joined.
        self.projection = nn.Linear(cells, dim, bias=False)
        self._cell_clip, self._output_clip = cell_clip or np.inf, output_clip or np.inf

    def forward(self, grid: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        """The outputs by step and sequence, and the output and memory after the last step."""
        dim, cells = self.projection.weight.shape
        from_input, from_output = self.gates.weight.T.split(dim)
        output, memory = state or (grid.new_zeros(grid.shape[1], dim), grid.new_zeros(grid.shape[1], cells))
        outputs = []
        for input_part in (grid @ from_input + self.gates.bias).unbind():
            input_gate, candidate, forget_gate, output_gate = torch.addmm(input_part, output, from_output).chunk(4, 1)
            memory = (forget_gate + 1).sigmoid() * memory + input_gate.sigmoid() * candidate.tanh()
            memory = memory.clamp(-self._cell_clip, self._cell_clip)
            output = self.projection(output_gate.sigmoid() * memory.tanh()).clamp(-self._output_clip, self._output_clip)
            outputs.append(output)
        return torch.stack(outputs), (output, memory)


class Elmo(nn.Module):
    """Every sentence starts from a zero state, so its vectors do not depend on what was read before it."""

    is_contextual, needs_character_cnn = True, True

    def __init__(self, options: dict[str, Any], dropout: float = 0) -> None:
        """`options` are as in a published options.json."""
        super().__init__()
        self.options, cnn, lstm = options, options["char_cnn"], options["lstm"]
        dim, self._has_skip_connections = lstm["projection_dim"], lstm["use_skip_connections"]
        self.n_layers, self.dim = lstm["n_layers"] + 1, 2 * dim
        self.characters = CharacterCnn(
            cnn["embedding"]["dim"],
            cnn["filters"],
            dim,
            n_highways=cnn["n_highway"],
            width=cnn["max_characters_per_token"],
            activation=cnn["activation"],
        )
        shape = (dim, lstm["dim"], lstm.get("cell_clip"), lstm.get("proj_clip"))
        self.stacks = nn.ModuleList(
            nn.ModuleList(ProjectedLstm(*shape) for _ in range(lstm["n_layers"])) for _ in range(2)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, batch: Batch) -> tuple[list[list[Tensor]], Tensor]:
        """Each direction's layer outputs, and the row of each token in them. Sentence starts and ends have rows too."""
        lengths = batch.lengths + 2
        starts = np.cumsum(lengths) - lengths
        token_rows = ranges(starts + 1, batch.lengths)
        word_index = np.full(lengths.sum(), len(batch.words) + 1)
        word_index[starts], word_index[token_rows] = len(batch.words), batch.word_index
        words = self.characters([*batch.words, SENTENCE_START, SENTENCE_END]).index_select(0, tensor(word_index))
        layout, directions = Layout(lengths), []
        for direction, stack in enumerate(self.stacks):
            grid, layers = layout.grid(words, direction), [words]
            for depth, lstm in enumerate(stack.children()):
                output, _ = lstm(self.dropout(grid))
                grid = output + grid if depth and self._has_skip_connections else output
                layers.append(layout.rows(grid, direction))
            directions.append(layers)
        return directions, tensor(token_rows)

    def encode(self, batch: Batch) -> Tensor:
        directions, token_rows = self(batch)
        return torch.cat([torch.stack(layers, 1) for layers in directions], 2)[token_rows]
