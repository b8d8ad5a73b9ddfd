"""Countries by their names and adjectives, so that "Dutch" and "the Netherlands" are one value."""

import re
import unicodedata

# One country to a comma. A slash parts its names, and `+` adds an ending to the first of them.
_LISTED = """Afghanistan/Afghan, Albania+n, Algeria+n, Angola+n, Argentina/Argentine/Argentinian, Armenia+n,
    Australia+n, Austria+n, Azerbaijan+i, Bangladesh+i, Belarus+ian, Belgium/Belgian, Bolivia+n, Bosnia+n,
    Brazil+ian, Bulgaria+n, Cambodia+n, Cameroon+ian, Canada/Canadian, Chile+an, China/Chinese, Colombia+n,
    Costa Rica+n, Croatia+n, Cuba+n, Cyprus/Cypriot, Czechia/Czech/Czechoslovakia/Czechoslovak,
    Denmark/Danish, Dominican Republic/Dominican, Ecuador+ian, Egypt+ian, El Salvador/Salvadoran, Estonia+n,
    Ethiopia+n, Fiji+an, Finland/Finnish, France/French, Germany/German, Ghana+ian, Greece/Greek, Guatemala+n,
    Haiti+an, Honduras/Honduran, Hong Kong, Hungary/Hungarian, Iceland+ic, India+n, Indonesia+n, Iran+ian,
    Iraq+i, Ireland/Irish, Israel+i, Italy/Italian, Ivory Coast/Ivorian, Jamaica+n, Japan+ese, Jordan+ian,
    Kazakhstan+i/Kazakh, Kenya+n, Kuwait+i, Latvia+n, Lebanon/Lebanese, Libya+n, Lithuania+n, Luxembourg+ish,
    Malaysia+n, Mali+an, Malta/Maltese, Mauritania+n, Mexico/Mexican, Moldova+n, Mongolia+n,
    Montenegro/Montenegrin, Morocco/Moroccan, Myanmar/Burma/Burmese, Namibia+n, Nepal+i/Nepalese,
    Netherlands/Holland/Dutch, New Zealand+er, Nicaragua+n, Nigeria+n, North Korea+n,
    North Macedonia/Macedonian, Norway/Norwegian, Pakistan+i, Panama+nian, Paraguay+an, Peru+vian,
    Philippines/Philippine/Filipino/Filipina, Poland/Polish, Portugal/Portuguese, Qatar+i, Romania+n,
    Russia+n/Soviet, Rwanda+n, Saudi Arabia+n/Saudi, Senegal+ese, Serbia+n, Singapore+an, Slovakia+n/Slovak,
    Slovenia+n/Slovene, Somalia/Somali, South Africa+n, South Korea+n/Korea/Korean, Spain/Spanish,
    Sri Lanka+n, Sudan+ese, Sweden/Swedish, Switzerland/Swiss, Syria+n, Taiwan+ese, Tanzania+n, Thailand/Thai,
    Tunisia+n, Turkey/Turkish, Uganda+n, Ukraine/Ukrainian, United Arab Emirates/Emirati,
    United Kingdom/UK/U.K/Britain/British/England/English/Scotland/Scottish/Wales/Welsh/Northern Ireland,
    United States/US/U.S/USA/America/American, Uruguay+an, Uzbekistan/Uzbek, Venezuela+n, Vietnam+ese,
    Yemen+i, Zambia+n, Zimbabwe+an"""


def _by_name() -> dict[str, str]:
    countries: dict[str, str] = {}
    for entry in _LISTED.split(","):
        first, *others = entry.strip().split("/")
        country = first.partition("+")[0]
        countries |= dict.fromkeys([country, first.replace("+", ""), *others], country)
    return countries


_COUNTRY = _by_name()
_NAME = re.compile(
    # "New Mexico" and "South America" are elsewhere.
    r"(?<!New )(?<!(?:Nor|Sou)th )(?<!Latin )"
    rf"\b(?:{'|'.join(map(re.escape, sorted(_COUNTRY, key=len, reverse=True)))})s?\b"
    r"(?![- ](?:language|speaking|Columbia|Ocean)|:)"
)


def countries_in(text: str) -> list[str]:
    """In order, each once. Georgia and Chad are not listed, since the words so often mean something else."""
    names = _NAME.findall(unicodedata.normalize("NFKC", text))
    found = (_COUNTRY.get(name) or _COUNTRY.get(name.removesuffix("s")) for name in names)
    return list(dict.fromkeys(filter(None, found)))
