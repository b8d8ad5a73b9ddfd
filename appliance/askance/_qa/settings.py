"""The weights, depths and thresholds of the stages. A change to most calls for a new `features.VERSION`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """`relevance`, `answers` and the judge's output are logits. A `score` is a `Candidate`'s."""

    # Retrieve. The weights stand beside 1 for keywords, and were tuned on training questions of three fields.
    pool: int = 50  # passages from each of the two searches
    shortlist: int = 30
    vector_weight: float = 0.85
    sentence_weight: float = 0.7
    phrase_weight: float = 0.5
    below_the_pool: float = 0.8  # a passage that missed the keyword pool gets this share of its last score

    # Screen for planted passages.
    largest_fall: float = 0.05  # in cosine, when the echo of the question is masked
    suspects_reranked: int = 2  # on top of the others, so that planted passages crowd nothing out

    # A candidate's score, tuned on the development questions.
    relevance_weight: float = 0.4
    answers_weight: float = 1.7
    fused_weight: float = 3
    near_miss_penalty: float = 10

    # Rerank. On the development questions, going beyond the reach seldom finds a right answer.
    depth: int = 12
    reranked_at_once: int = 2
    reach: float = 2.8  # in score
    liking_weight: float = 0.25
    least_liking: float = -4

    # Select.
    answer_words: int = 80
    value_words: int = 48  # where the question asks for a value
    likely_unit: float = -2  # the logit from which a unit is taken, if there is room
    unit_gap: float = 7.5  # unless it is so far behind the best
    sure_unit: float = 0  # and from which it is taken beside a marked value, or as an item of a list

    # Judge and read.
    words_judged: int = 100  # of a passage; in eight sets they held 0.96 of the labelled units
    judges_say: float = 0.5  # in a unit's logit, of which the selector has the rest
    words_read: int = 40  # of a passage, in whole sentences; reading more gained nothing in two fields
    worth_reading: float = -1  # the judge's logit, where a story is told and so no short guess would help
    most_judged: int = 3  # passages
    low_judgement: float = -3  # between these two logits, the judge is in doubt
    high_judgement: float = 2  # and a passage that would need more than this to win is not judged
    hopeless_gap: float = 5  # in score, behind the best
    score_weight: float = 0.5  # beside the judge's logit, as is the next; tuned on the development questions
    cosine_weight: float = 2
    margin_weight: float = 0.65  # of the reader's margin, beside the score; tuned in three fields

    # Gate.
    contradicted: float = -4  # the verifier's logit; below it, 13 of 14 development answers were wrong
    credible: float = 0.2  # a confidence; below it, an answer is a wild guess
    worth_the_words: float = 0.12  # a sentence that is this much surer than its span is the better answer

    # Ambiguity.
    most_clarifications: int = 2
    most_rivals: int = 24
    plausible: float = -2  # a relevance
    hopeless: float = -8  # a relevance
    rival_gap: float = 3  # in score
    rival_answers: float = -2  # the selector's logit, below which a stranger is not judged
    rival_judged: float = -1  # the judge's, below which it is not read
    credible_rival: float = 0.3  # a confidence

    # Multihop. Bolder hops cost the training questions that need only one passage.
    likely_hop: float = 0.2  # a hop's chance, as are the next three
    possible_hop: float = 0.05
    hop_worth_reading: float = 0.3
    needed_hop: float = 0.6
    hop_depth: int = 4  # a question that names its subject needs little reranking
    draft_worth_a_search: float = 0.1  # a confidence, unless the walk bears the draft out

    # Compute.
    most_tables: int = 4
    rival_table: float = 0.6  # a confidence
    clear_plan: float = 0.8  # the ranker's chance that some plan is right
    likely_row: float = 0.5  # and, if one is, that it looks something up in a given row

    # Cache.
    paraphrase_cosine: float = 0.93


SETTINGS = Settings()
