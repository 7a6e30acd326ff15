"""The standard headers, and what the cells of a few sites' exports cannot show."""

from daemon.readers.headers import Layout

_COUNTRY = (
    "Country|Country Code|Jurisdiction|Authority|Office|Patent Office|Publication Country"
    "|Publication Authority|publn_auth"
)

# These are read whatever their cells hold. In order of preference, after the field's own name.
HEADERS = {
    "id": "文献番号|Display Key|Publication Number|Publication No.|Document No.|Document Number"
    "|Patent Number|Patent No.|Patent ID|公報番号|Publication Numbers|Doc Number|publn_nr",
    "country": _COUNTRY,
    "kind": "Kind Code|Publication Kind|Document Kind|wipo_kind|publn_kind",
    "lang": "Language",
    "date": "Publication Date|公知日|出願日 公知日 登録日|公開日|Publication Dates|publn_date",
    "year": "Publication Year",
    "version": "",
    "title": "発明の名称|発明・考案の名称|Invention Title|Title of Invention|Patent Title",
    "abstract": "要約|Patent Abstract",
    "claims": "請求の範囲|特許請求の範囲",
    "description": "明細書|詳細な説明",
    "applicants": "Applicant|出願人/権利者|出願人|Assignee|Assignees",
    "inventors": "Inventor|Inventor/Author|発明者|発明者/考案者",
    "citations": "Cited Patents|引用文献",
    "themes": "Theme|Theme Codes|テーマコード",
    "ipc": "IPCR Classifications|IPC Classifications|IPCR|labels.ipc|国際特許分類"
    "|International Classification|International Patent Classification"
    "|International Patent Classification (IPC)|IPC Classification",
    "cpc": "CPC Classifications|labels.cpc|Cooperative Patent Classification"
    "|Cooperative Patent Classification (CPC)|CPC Classification",
    "fi": "labels.fi",
    "fterm": "F-terms|Fターム|labels.fterm",
    "source": "",
    "confirmed_at": "",
}

_PATENTSVIEW = {
    "id": "pgpub_id",
    "date": "patent_date|published_date",
    "title": "application_title",
    "abstract": "application_abstract|pg_published_application_abstract",
    "description": "description_text",
    "ipc": "section+ipc_class+subclass+main_group+subgroup"
    "|ipc_section+ipc_class+ipc_subclass+ipc_main_group+ipc_subgroup",
    "cpc": "cpc_subgroup_id|cpc_subgroup|subgroup_id|cpc_group|cpc_subclass",
}
_PATENTSVIEW_ID = "patent_id|pgpub_id"
_PATENTSVIEW_DATE = "patent_date|published_date"
_PATENTSVIEW_ABSTRACT = "patent_abstract|application_abstract|pg_published_application_abstract"


def _patentsview(*marks: str, splits_text: bool = False) -> Layout:
    return Layout("PatentsView", marks, _PATENTSVIEW, "US", splits_text=splits_text)


# The first that fits is taken.
LAYOUTS = (
    Layout("patentd", ("id", "arrived_at", "labelled_at"), is_verbatim=True),
    Layout(
        "Patentscope",
        ("Publication Number", "Priority Data|Priorities Data|FP Image"),
        drops_zeros=True,
    ),
    Layout(
        "Patentscope",
        ("Application Id", "Application Number", "Country"),
        {"id": "Application Id"},
        drops_zeros=True,
        own_ids="applicationid",
    ),
    Layout(
        "Patent Public Search",
        (
            "Date Published",
            "Document ID|guid",
            "CPCI|cpcInventiveFlattened|Inventor|inventorsShort",
        ),
        country="US",
        splits_names=True,
    ),
    _patentsview(_PATENTSVIEW_ID, "cpc_group|cpc_subgroup|cpc_subgroup_id|subgroup_id|ipc_class"),
    _patentsview(_PATENTSVIEW_ID, "cpc_sequence"),
    _patentsview("patent_number", "cpc_subgroup_id|ipc_main_group"),
    _patentsview(_PATENTSVIEW_ID, _PATENTSVIEW_DATE, _PATENTSVIEW_ABSTRACT),
    _patentsview(_PATENTSVIEW_ID, _PATENTSVIEW_DATE, splits_text=True),
    _patentsview(_PATENTSVIEW_ID, f"{_PATENTSVIEW_ABSTRACT}|description_text", splits_text=True),
    _patentsview("patent_number", "patent_date", "patent_title"),
    Layout("table", (_COUNTRY, "Number"), {"id": "Number"}),
    Layout("table", ()),
)
