"""Closed lists of words, which stand in for a part-of-speech tagger."""

from askance._text.terms import STOP_WORDS


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These three are in order.
CARDINALS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905

ARTICLES = _listed("the a an")
DEMONSTRATIVES = _listed("this that these those")
DETERMINERS = ARTICLES | DEMONSTRATIVES | _listed("my your our his her its their any some each every no")
PERSONS = _listed("i you we he she it they one")
WH_WORDS = _listed("what which who whom whose when where why how")
# A bare verb follows these, after the subject.
VERB_CARRIERS = _listed("do does did can could may might must shall should will would cannot")
AUXILIARIES = VERB_CARRIERS | _listed("am is are was were be been being has have had")
CONJUNCTIONS = _listed("and but or if when because so since while after before once unless although")
FUNCTION_WORDS = (
    STOP_WORDS
    | DETERMINERS
    | AUXILIARIES
    | CONJUNCTIONS
    | _listed(
        """above across again against already always among around away back behind below besides between both
    during either else even ever exactly far further here him just less like long more most near neither
    never nor not now off often ok okay old once one ones only other out outside over per please really
    regarding still through too toward towards under until up upon us versus very via vs well within without
    yes yet anything anyone everything nothing something someone actually currently usually today down
    together"""
    )
)

VERBS = _listed(
    """accept add affect allow appear apply arrive ask become begin believe belong break bring build buy call
    cancel carry cause change charge check choose claim clean close come compare configure connect consider
    contain cost cover create default define delete describe develop die differ draw earn eat enable end
    establish exist expect expire explain fail find fit fix follow get give go grow happen help hold improve
    include increase install involve join keep know last lead learn leave let live look lose make manage mean
    measure meet move need occur offer open operate originate pay perform play prevent produce
    provide put reach receive recommend reduce remove replace require reset return run say see seem sell send
    set show speak start stay stop store supply support take tell think try turn understand update use want
    weigh win work write"""
)
PAST_FORMS = _listed(
    """became began begun born bought broke broken brought built came chosen died done drawn fell found gave
    given got grew grown held kept known led left lost made meant met paid ran said sang seen sent shown sold
    spent spoken sung taken taught thought told took used went won worn written wrote"""
)
ADJECTIVES = _listed(
    """able available bad best better big cheap common different difficult due easy expensive famous fast
    free good hard heavy high hot important interesting large legal low necessary new popular possible rare
    safe same similar slow small special tall true useful wide worth wrong"""
)
# Nouns that are always of something else, and so never the topic of a conversation.
ASPECTS = _listed(
    """advantage age alternative amount answer approach aspect author benefit cause characteristic con cost
    country date day definition detail difference disadvantage effect end example fact feature function goal
    history idea impact importance information issue kind level limit list location meaning month name number
    option origin overview part people person place point price pro problem process purpose question reason
    relationship result risk role significance size sort source step symptom term thing time type use value
    version way week weight year"""
)
# With only these and function words, a question gives nothing to search for.
VAGUE_WORDS = _listed(
    """advice ask broke broken bust dead doesn don error explain fail failed failing fails fault fix get
    going got happen happened happening happens hello help hey hi idea ideas info information isn issue keeps
    know matter mean need odd problem problems question right seems stopped strange stuck stuff t tell thanks
    thing things trouble want weird went won work working works wrong"""
)
# Words of a title that say what sort of document it is, and not what it is about.
PAPERWORK = _listed(
    """conditions data datasheet document employee guide handbook information installation instructions
    leaflet manual notes operating operator owner policy product quick reference rules service sheet staff
    summary technical terms user wording"""
)
# Among the commonest words of other languages in the Latin script, and the English ones that they share.
FOREIGN_WORDS = _listed(
    """der die das und ist wie ein eine einen nicht mit von den dem des für auf wird sind hat welche wer
    wann im zu le la les de du et est une que quel quelle qui dans pour pas sur au combien el los las del es
    por con para una qué cuál cuánto cómo en se il di che è per della non quale qual os um uma não da em het
    een van niet zijn hoe wat och är att på og er ikke det som jest się nie na jak je ve bir bu ja on ei
    yang dan và của là"""
)
ALSO_FOREIGN = _listed("a also am an as at by do for he her i in is me my of on s so to was we will")
