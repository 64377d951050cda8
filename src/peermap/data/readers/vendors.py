"""What vendors call things. To teach the readers a new export, add its words here.

Column names are given as `values.key` leaves them: lower case, with underscores between words.
"""

from collections.abc import Collection
from typing import NamedTuple


def _words(text: str) -> list[str]:
    return text.split()


def rank(names: Collection[str], name: str) -> int:
    """The place of a name in a list that has the best first; last if it is not there."""
    return list(names).index(name) if name in names else len(names)


# Best first: a permanent id outlives a change of ticker.
ID_NAMES = _words(
    "permno lpermno company_id ticker symbol ticker_symbol tic ric instrument code security_id id "
    "identifier gvkey isin cusip sedol wkn secid company security stock asset firm aktie "
    "unternehmen name"
)
# These make an id of any name that they are a word of.
ID_WORDS = _words("permno ticker symbol ric gvkey isin cusip sedol")
NUMBERED_IDS = _words("permno lpermno permco gvkey company company_id security_id id")
CALENDAR_NAMES = _words("year quarter month week weekday day time")
COMPANY_NAMES = _words("name company_name company_common_name comnam conm security company")
DATE_NAMES = _words(
    "date dates dlycaldt mthcaldt caldt datadate trade_date trading_date price_date "
    "observation_date datetime timestamp datum fecha data дата 日期 日付 날짜 yyyymmdd yyyymm "
    "index time period day week month quarter year"
)


class Field(NamedTuple):
    """What a column of values holds. `kind` is None where the name does not tell."""

    kind: str | None
    caveat: str = ""
    crsp: bool = False

    @property
    def unadjusted(self) -> bool:
        """Whether splits are sure to show as returns."""
        return self.caveat.startswith(_RAW)


_CLOSE = "may not be adjusted for dividends or splits"
_RAW = "is not adjusted for splits or dividends"


def _fields(names: str, field: Field) -> dict[str, Field]:
    return dict.fromkeys(_words(names), field)


CLOSE_NAMES = _words(
    "close closing schlusskurs schluss zamkniecie cloture dernier cierre ultimo fechamento "
    "chiusura slotkoers закрытие 收盘 收盘价 收盤價 終値 종가"
)
# Best first: total returns, then adjusted prices, then raw prices.
FIELDS = {
    **_fields("ret dlyret mthret", Field("returns", crsp=True)),
    **_fields("day_to_day_tot_return_gross_dvds trt1m", Field("percent")),
    **_fields("daily_total_return", Field("returns")),
    **_fields(
        "ri tot_return_ind tot_return_index_gross_dvds total_return_index adj_close adjclose "
        "adjusted_close close_adj closeadj adjusted adj_price adjusted_price",
        Field("prices"),
    ),
    **_fields("return returns daily_return monthly_return simple_return", Field("returns")),
    **_fields("total_return", Field(None)),
    **_fields("pct_chg pctchg", Field("returns")),
    **_fields("log_return log_returns log_ret logret", Field("log")),
    **_fields("retx dlyretx mthretx", Field("returns", "leaves out dividends", crsp=True)),
    **dict.fromkeys(CLOSE_NAMES, Field("prices", _CLOSE)),
    **_fields(
        "px_last price_close close_price closing_price last_price last trdprc_1 trade_close clsprc "
        "price prices p kurs",
        Field("prices", _CLOSE),
    ),
    **_fields("prc dlyprc mthprc dlyclose", Field("prices", f"{_RAW}; export RET", crsp=True)),
    **_fields("prccd prccm up unadjusted_price", Field("prices", f"{_RAW}; export a total return")),
    **_fields("chg_pct_1d", Field("percent", "leaves out dividends")),
    **_fields("value", Field(None)),
}
# A name that is not listed is known by its words, in any order. Some words add nothing.
FIELD_WORDS = {
    **dict.fromkeys([*CLOSE_NAMES, *_words("last price prices px prc")], "price"),
    **dict.fromkeys(_words("adj adjusted ajustado bereinigter"), "adjusted"),
    **dict.fromkeys(_words("ret return returns"), "return"),
    **dict.fromkeys(_words("tot total"), "total"),
    **dict.fromkeys(_words("idx index"), "index"),
    **dict.fromkeys(_words("daily weekly monthly stock share tr in usd eur gbp percent pct"), ""),
}
FIELD_OF_SENSES = {
    frozenset(_words(senses)): name
    for senses, name in {
        "price": "close",
        "adjusted price": "adj_close",
        "total return index": "total_return_index",
        "total return": "total_return",
        "adjusted return": "return",
        "adjusted price return": "return",
        "return": "return",
    }.items()
}
DELISTING_RETURNS = {"ret": "dlret", "retx": "dlretx"}
# Never read, but they show that a header row names fields and not companies.
OTHER_FIELDS = _words(
    "open high low volume vol openint per time dividends stock_splits capital_gains change mv vo "
    "px_open px_high px_low px_volume adj_open adj_high adj_low adj_volume adjopen adjhigh adjlow "
    "adjvolume divcash splitfactor vwap currency price_open price_high price_low eroffnung erster "
    "trade_open trade_high trade_low trade_volume bid ask shrout pe dy eps cap market_value shares "
    "hoch tief volumen otwarcie najwyzszy najnizszy wolumen"
)

MISSING = [
    "",
    *_words("na n/a n.a. nan nat null none <na> . - -- \u2013 \u2014 k.a. nd nm"),
    *_words("#n/a #na #nv #n/d #n/b #value! #wert! #div/0! #ref! #num! #name? #error"),
    *["#n/a n/a", "#n/a invalid security", "#n/a field not applicable", "#n/a history"],
]
ERROR_PREFIXES = ("$$er", "unable to collect data", "unable to resolve")  # Datastream, Eikon
STILL_LOADING = ("requesting data", "retrieving", "#busy", "loading...")
CRSP_MISSING_LETTERS = _words("a b c d e p s t .a .b .c .d .e")
CRSP_MISSING_RETURNS = [-44.0, -55.0, -66.0, -77.0, -88.0, -99.0]
FRENCH_MISSING = [-99.99, -999.0]
# Ken French's files are in percent, and seldom say so.
PERCENT_TITLE = r"percent|pct|prozent|in %|\(%\)|-99\.99|crsp database|weighted returns"
STOOQ_FILE_NAME = r"(.+?)(?:_[a-z]{2})?_[dwmqy]"

# English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
MONTHS = [
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
]

# A pattern for the name of a column of industry codes, and the scheme's name in results.
SCHEMES = {
    r"gics|^gsector$|^ggroup$|^gind$|^gsubind$": "GICS",
    r"trbc|^tr\d*$": "TR",
    r"naics": "NAICS",
    r"(^|_)h?sic(cd|h|\d)?($|_)": "SIC",
    r"(^|_)icb": "ICB",
}
INDUSTRY_LABEL = r"sector|industr|branche|sektor|secteur|group|cluster"
START_NAMES = _words(
    "as_of as_of_date asof start start_date effective effective_date effective_from valid_from "
    "from indfrom namedt secinfostartdt published date datum"
)
END_NAMES = _words(
    "end end_date ending effective_to valid_to to thru until indthru nameendt mbrenddt "
    "nameenddt secinfoenddt date_removed removed"
)
SNAPSHOT_NAMES = _words("as_of as_of_date asof date datum")
NOT_A_MEMBER = r"(?i)0|false|no|out|exit|remov\w+|delet\w+|drop\w*"
JOINED_NAMES = _words("date_added date_first_added added joined mbrstartdt")
ADDITIONS = r"(^|_)(add|added|additions?|in|joined)(_|$)"
REMOVALS = r"(^|_)(remov[a-z]+|delet[a-z]+|dropped|out|left)(_|$)"
# Best first: patterns for the day on which accounts were published, and for the period they cover.
PUBLISHED = [
    r"(^|_)(fill?ing|filed|publish|published|publication|public|announce[a-z]*|ann)(_|$)",
    r"(^|_)(rdq|accepted|acceptance|released?|available|snapshot)(_|$)",
]
PERIOD_END = [
    r"^(datadate|end_date)$|(^|_)(period|fiscal|quarter|year)_(date_)?end(ing|ed)?(_date)?$",
    r"^(f|fiscal_|calendar_)?year$",
]
EITHER_DATE_NAMES = _words("report_date date datum")  # of publication, or of a period's end
HOLDING_VALUE = r"^value$|(^|_)(market|mkt|current|position)_val(ue)?(_|$)"
HOLDING_WEIGHT = r"(^|_)weights?(_|$)"
AMOUNT = r"(^|_)(quantity|qty|shares|value|weight|price|cap|sales|revenue)(_|$)"
ASSET_CLASS = r"((asset|security|instrument)_)?(class|type)"
CASH_CLASS = r"(?i)\b(?:cash|money market|futures|fx)\b"
CASH = r"cash(_and)?(_cash)?(_investments|_equivalents)?"
TOTALS = _words(
    "total totals subtotal grand_total account_total sum summe gesamt somme totale totaal"
)
RISK_FREE_NAMES = r"r_?f(_|$)|risk_?free"
MARKET_FACTOR = r"mkt_?rf|r_mkt"
# Bill, bond and money market series of FRED and Yahoo, all quoted in percent a year.
ANNUAL_PERCENT_RATES = (
    r"^([dw]?(tb|gs)\d+(wk|ms|mo|m|yr)?|d?ff|effr|fedfunds|obfr|iorb|sofr(\d+dayavg)?|irx"
    r"|[dw]?cp[fn]\d+[md]|ir(3tib|stci|ltlt)01\w+|iudsoia|ecbestr\w*)(_|$)"
)
FRED_DATE_NAME = "observation_date"
# Treasury bills are quoted as a discount on a year of 360 days. These are their days to run.
BILL_DAYS = {
    r"^[dw]?tb4wk(_|$)": 28,
    r"^([dw]?tb3(ms)?|irx)(_|$)": 91,
    r"^[dw]?tb6(ms)?(_|$)": 182,
    r"^[dw]?tb1yr(_|$)": 364,
}
