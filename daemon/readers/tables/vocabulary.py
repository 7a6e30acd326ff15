"""What the words of a header say, in the main filing languages."""

import re
import unicodedata
from functools import cache, lru_cache

MAX_HEADER_LENGTH = 200

# Each word is a regular expression, in which * stands for any letters and _ for a space.
# Chinese, Japanese and Korean match inside a word too.
_WORDS = {
    # Which document
    "publication": """publication* publish* publn publ pub pubn ^pn$ ^pnm$ ^pd$ veröffentlich*
        open publikation* offenlegung* publicaci* publicaç* pubblicazion* публикаци*
        公开 公開 公告 公布 公表 公報 公报 공개 공고 공보""",
    "document": "doc ucid document* dokument* 文献 文獻 문헌",
    "grant": "grant* issue* regist* erteilung* délivrance 授权 授權 登録 证书 證書 등록",
    "patent": "patent* pat brevet* патент* 专利 專利 特許 특허",
    "application": """application* appl appln app filing filed file_date ^an$ anucid anmeldung*
        anmelden* anmeldet* anmelded* aktenzeichen demande dépôt solicitud pedido depósito domanda
        заявк* 申请 申請 出願 출원""",
    "priority": "priorit* priorid* prio ^pi$ ^ad$ приоритет* 优先 優先 우선권",
    "family": """*famil* ^fam$ fan fampat inpadoc accession ^ga$ семейств*
        同族 家族 ファミリ 패밀리""",
    "members": "member* equivalent* also_published ^related$ mitglied* membres 成员 メンバー",
    "extended": "inpadoc extended expanded complete 扩展 完整",
    "cited": """cited cites citation* refs references opposition backward zitiert* entgegenhalt*
        cité* citad* 引用 引证 引證 인용""",
    "citing": """citing forward cited_by$ cited_by_(?!the|applicant|examiner)* citedby f_1
        被引 施引 피인용""",
    "elsewhere": """pct international parent* child* related_* continuation* division*
        国际 国際 국제""",
    # What of it
    "number": """number* no nos nr num ^pn$ ^pnm$ ^an$ anucid *nummer* aktenzeichen numéro* número*
        numero* номер* 号 號 번호""",
    "id": "id ids identifier* key ref reference docket case ^fam$ fan accession ^ga$ 编号",
    "count": """count counts (?:number|no|num|nb)_of size total anzahl nombre_de cnt
        数量 计数 件数 個数 数$ 數$ 개수 _수$ _수_""",
    "date": "date* ^pd$ *datum *tag fecha data_d* дата 日 일$ 일자 일_",
    "country": """country jurisdiction authority auth office land pays país pais страна
        国别 国家 國家 国$ 국가""",
    "kind": "kind schriftenart 种类 種別 識別 识别代码 종류",
    "title": """title* ^ti$ ^ttl titel titre* título* titulo* titolo bezeichnung название
        标题 標題 名称 名稱 题目 タイトル 명칭 특허명 발명명 제목""",
    "abstract": """abstract* ^ab(?:_..)?$ ^abs$ ^abst$ zusammenfassung abrégé abrege résumé
        resumen resumo astrt riassunto реферат 摘要 要約 抄録 요약 초록""",
    "summary": "summary",
    "claims": """claim claims clms *anspruch *ansprüche revendication* reivindica* rivendicazion*
        формула 权利要求 權利要求 主权项 專利範圍 請求項 請求の範囲 청구항 청구범위""",
    "description": """description* specification beschreibung descripción descrição descrizione
        описание 说明书 說明書 明細 詳細な説明 명세서 상세한_설명""",
    "applicant": """applicant* ^pa$ ^ae$ anmelder* déposant* demandeur* solicitante* depositante*
        requerente* richiedent* заявител* 申请人 申請人 申请_专利权_人 出願人 출원인""",
    "owner": """assignee* owner* proprietor* patentee* *inhaber* titulaire* titular*
        патентообладател* 权人 權人 權利人 権利者 譲受人 권리자""",
    "inventor": """inventor* ^au$ ^inv?$ erfinder* inventeur* изобретател* автор*
        发明人 發明人 设计_?人 発明者 考案者 발명자 발명가""",
    "theme": "theme* テーマ",
    # Symbols
    "ipc": """ipc* ^ip$ ip_class* ^ic$ icm ics cib cip ipk мпк int_cl* intl_class*
        international_(?:*_)?class*
        ^主?副?分类号$ 国际*分类 國際*分類 国際特許分類 국제특허분류""",
    "cpc": "cpc* cooperative спк 联合*分类 合作*分类",
    "fi": "fi",
    "fterm": "fterm* f_term* f_ターム",
    "classes": "class* *klass* clasificaci* symbol* 分类 分類 분류",
    "main": "main first primary principal* inventive cpci icm haupt* 主 筆頭 대표 메인",
    "further": "further additional secondary cpca ics neben* 副",
    "original": "original* 原始",
    "derwent": "dwpi derwent",
    "known": "^known",
    # Columns that look like a field and are none
    "other": """status legal state url* link* image* figure* drawing* pdf agent* attorney*
        (?<!by_)examiner* address* city nationality residence expir* (?<!f_)terms? keyword* note*
        comment* memo remark* score literature npl non_patent* ecla uspc us_class* locarno manual
        searched prüfstoff combination* low predict* suggest* rechtsstand vertreter statut
        mandataire bemerkung* event* produ[ck]t* 产品 製品 제품
        状态 狀態 状態 法律 代理 地址 住所 审查 審查 審判 非专利 附图 链接
        备注 備考 关键词 国籍 상태 법적 대리인 주소 국적 도면 메모 심사(?!관)""",
}
_LANGUAGES = {
    "en": "english en eng englisch anglais 英文 英語 英语 영문",
    "zh": "chinese zh 中文",
    "ja": "japanese ja 日文 日本語 和文",
    "ko": "korean ko 국문 한글",
    "de": "german de$ deutsch",
    "fr": "french fr français",
}
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_NEXT_WORD = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=[0-9\u3040-\ud7a3])|(?<=[0-9\u3040-\ud7a3])(?=[A-Za-z])"
)
_WITHOUT_SPACES = re.compile("[\u3040-\ud7a3]")


def header_key(header: object) -> str:
    """Return a header without its case, width, spacing and punctuation."""
    return _key(str(header or "")[:MAX_HEADER_LENGTH])


@lru_cache(maxsize=4096)
def concepts_in(header: str) -> frozenset[str]:
    """Return what a header speaks of.

    >>> sorted(concepts_in("datePublished")), sorted(concepts_in("IPC主分类号"))
    (['date', 'publication'], ['classes', 'ipc', 'main', 'number'])
    """
    words = _words(header)
    return frozenset(concept for concept, each in _WORDS.items() if _pattern(each).search(words))


def language_in(header: str) -> str:
    words = _words(header)
    return next((lang for lang, each in _LANGUAGES.items() if _pattern(each).search(words)), "")


@lru_cache(maxsize=4096)
def _key(header: str) -> str:
    text = unicodedata.normalize("NFKC", header).casefold()
    return _NOT_ALPHANUMERIC.sub("", text) or text.strip()


def _words(header: str) -> str:
    text = _NEXT_WORD.sub(" ", unicodedata.normalize("NFKC", header[:MAX_HEADER_LENGTH]))
    return _NOT_ALPHANUMERIC.sub(" ", text.lower()).strip()


@cache
def _pattern(words: str) -> re.Pattern[str]:
    inside = [word for word in words.split() if _WITHOUT_SPACES.search(word)]
    whole = [word for word in words.split() if word not in inside]
    pattern = "|".join([rf"\b(?:{'|'.join(whole)})\b", *inside])
    return re.compile(pattern.replace("*", r"\w*").replace("_", " "))
