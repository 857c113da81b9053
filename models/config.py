"""The base of every config: frozen, strict about unknown names, and stable in its model's id."""

from typing import Any

from pydantic import BaseModel, ConfigDict, SerializerFunctionWrapHandler, model_serializer

# A model's id hashes its dumped recipe. These fields were in the first release's ids; any added
# since is dumped only when it is not at its default. So a default must never change: a profile can.
_FIRST_FIELDS = {
    "Recipe": "retriever rmmanr training ranker ranker_training max_questions",
    "BoostingConfig": "trees leaves learning_rate",
    "RankerConfig": "members width dropout",
    "Additions": "input_features pointer_relations residual_recall canonical_programs beam_search",
    "RmmanrConfig": """encoder encoder_layers freeze_word_embeddings encoder_dropout width
        gru_layers dropout feature_dropout recall heads selector_threshold additions min_facts
        max_facts fact_threshold max_tokens""",
    "TrainingConfig": """epochs batch_size learning_rate encoder_learning_rate accumulation
        processes betas weight_decay decoupled_decay max_gradient_norm warmup decay_from
        halve_every stop_at spare_epochs bf16""",
    "MetaRuleRecipe": "network training epoch_steps held_out_share whole_sum_digits",
    "NetworkConfig": "layers width heads context",
}


class Config(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_serializer(mode="wrap")
    def _without_later_defaults(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        first = _FIRST_FIELDS.get(type(self).__name__, "").split()
        fields = type(self).model_fields
        return {
            name: value
            for name, value in dump(self).items()
            if name in first or getattr(self, name) != fields[name].default
        }
