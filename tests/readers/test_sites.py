"""One invented patent under the headers and in the spellings of many sites."""

import io
import json

import pyarrow
import pyarrow.parquet
import pytest

from tests.readers.test_cases import as_text, as_workbook

TITLE = "Kettle with a cool lid"
ABSTRACT = "The lid has two walls, so that the hand stays cool."
CLAIM = "1. A kettle with a lid that has two walls."
TEXT = {"title": TITLE, "abstract": ABSTRACT}
IPC = {"ipc": ["A47J27/21", "A47J36/06"]}
CPC = {"cpc": ["A47J27/21183", "Y02B40/00"]}

TABLES = {
    "Derwent Innovation": (
        {
            "Publication Number": "EP2900207B1",
            "Title": f"Wasserkocher mit kühlem Deckel | {TITLE} | Bouilloire à couvercle froid",
            "Title Terms - DWPI": "KETTLE COOL LID",
            "Abstract - DWPI Use": "For boiling water at home.",
            "Abstract - DWPI": ABSTRACT,
            "First Claim": CLAIM,
            "Claims Count": "12",
            "Application Number": "EP2014100207A",
            "Application Date": "2014-01-02",
            "Publication Date": "2015-08-05",
            "Optimized Assignee": "BEISPIEL GMBH",
            "IPC - Current": "A47J002721 | A47J003606",
            "IPC - Current - DWPI": "A47J002721 | F26B000900",
            "IPC Class Group": "A47J0027, A47J0036",
            "CPC - Current": "A47J002721183 | Y02B004000",
            "ECLA": "A47J27/21B",
            "Citing Patents": "US9100203B2",
            "DWPI Family Members": "EP2900207B1 | US20170100207A1",
            "INPADOC Family Members": "EP2900207B1 | US9100299B2",
            "DWPI Accession Number": "2015-45678A",
            "Language of Publication": "DE",
        },
        {"id": "EP2900207", "lang": "en", **TEXT, "claims": CLAIM, "labels": IPC | CPC}
        | {"family": "2015-45678A", "related": ["US20170100207"], "citations": None},
    ),
    "Derwent in Japanese": (
        {
            "公報番号": "US9100203B2",
            "タイトル - DWPI": TITLE,
            "抄録 - DWPI": ABSTRACT,
            "譲受人/出願人": "Example Works, Inc.",
            "公報発行日": "2015-08-04",
            "IPC - 最新": "A47J002721 | A47J003606 | A47J002721",
            "引用文献 - 特許": "US6100203A",
        },
        {**TEXT, "date": "2015-08-04", "labels": IPC, "citations": ["US6100203"]},
    ),
    "Derwent Innovations Index": (
        {
            "PT": "P",
            "PN": "WO2016100207-A1; KR2017100207-A; US2017100207-A1",
            "TI": TITLE,
            "AU": "LEAF A; POT B",
            "AE": "EXAMPLE WORKS INC (EXAM-Non-standard)",
            "GA": "201645678A",
            "AB": ABSTRACT,
            "TF": "TECHNOLOGY FOCUS - METALLURGY - The lid is made of steel.",
            "DC": "X27 (Domestic Electric Appliances)",
            "IP": "A47J-027/21; A47J-036/06",
            "PD": "WO2016100207-A1   23 Jun 2016   A47J-027/21   201642   Pages: 12   English",
            "AD": "WO2016100207-A1    WOUS010207    11 Oct 2015",
            "PI": "US100207P    12 Oct 2014",
            "CP": "WO2016100207-A1 -- US6100203-A",
            "UT": "DIIDW:201645678A",
        },
        {"id": "WO2016100207", **TEXT, "date": "2016-06-23", "labels": IPC, "family": "201645678A"}
        | {"related": ["KR20170100207A", "US20170100207"], "inventors": ["LEAF A", "POT B"]},
    ),
    "Orbit": (
        {
            "Questel unique family ID (FAN)": "70000207",
            "Publication numbers": "EP2900207\nUS20170100207",
            "Publication kind codes": "A1\nA1",
            "Publication dates": "2015-08-05\n2017-04-13",
            "English title": f"(EP2900207)\n{TITLE}",
            "English abstract": f"(EP2900207)\n{ABSTRACT}\n(US20170100207)\nThe lid of it is cool.",
            "Advantages / Previous drawbacks": "The old lids were hot, and this one is not.",
            "Current assignees": "EXAMPLE WORKS",
            "Legal status (Pending, Granted, Revoked, Expired, Lapsed)": "GRANTED",
            "Main IPC": "A47J-027/21",
            "IPC - International classification": "A47J-036/06\nA47J-027/21",
            "CPC - Cooperative classification": "A47J-027/21/183\nY02B-040/00",
        },
        {"id": "EP2900207", **TEXT, "labels": IPC | CPC, "related": ["US20170100207"]}
        | {"family": "questel:70000207"},
    ),
    "PatSnap": (
        {
            "Number": "1",
            "Publication Number": "CN110100209A",
            "Title": "一种双层壶盖",
            "Title (Translated)(English)": TITLE,
            "Abstract": "壶盖有两层壁，烧水时不烫手。",
            "Abstract (Translated)(English)": ABSTRACT,
            "Legal Status & Events": "Examining",
            "Application Number": "CN201910100209.X",
            "Simple Family": "CN110100209A | CN110100209B | US9100203B2",
            "IPC": "A47J36/06 | A47J27/21",
            "Main IPC": "A47J27/21",
            "CPC": "-",
        },
        {"id": "CN110100209A", "lang": "en", **TEXT, "labels": IPC, "related": ["US9100203"]},
    ),
    "incoPat": (
        {
            "序号": "1",
            "标题 (中文)": "一种双层壶盖",
            "摘要 (中文)": "壶盖有两层壁，烧水时不烫手。",
            "标题 (英文)": TITLE,
            "摘要 (英文)": ABSTRACT,
            "申请人": "示例机械有限公司",
            "申请人类型": "企业",
            "申请人国家/地区": "中国",
            "公开（公告）号": "CN110100209A",
            "公开（公告）日": "2019/8/9",
            "申请号": "CN201910100209.X",
            "申请日": "2019/2/1",
            "被引证专利": "CN111100209A",
            "IPC主分类": "A47J27/21",
            "IPC": "A47J27/21; A47J36/06",
            "简单同族": "CN110100209A; US9100203B2",
            "简单同族个数": "2",
        },
        {"id": "CN110100209A", **TEXT, "date": "2019-08-09", "labels": IPC, "citations": None}
        | {"applicants": ["示例机械有限公司"], "related": ["US9100203"]},
    ),
    "CNIPA": (
        {
            "申请号": "CN201910100209.X",
            "申请日": "2019.02.01",
            "公开（公告）号": "CN110100209A",
            "公开（公告）日": "2019.08.09",
            "主分类号": "A47J27/21(2006.01)I",
            "分类号": "A47J36/06(2006.01)I;A47J27/21(2006.01)I",
            "申请（专利权）人": "示例机械有限公司",
            "发明（设计）人": "张三;李四",
            "发明名称": "一种双层壶盖",
            "摘要": "壶盖有两层壁，烧水时不烫手。",
        },
        {"id": "CN110100209A", "lang": "zh", "title": "一种双层壶盖", "labels": IPC}
        | {"application": "CN201910100209.X", "inventors": ["张三", "李四"], "date": "2019-08-09"},
    ),
    "WIPS": (
        {
            "국가코드": "JP",
            "DB종류": "JP",
            "특허/실용 구분": "P",
            "문헌종류 코드": "B2",
            "발명의 명칭": "湯沸かし器の蓋",
            "요약": "蓋は二重の壁を持ち、手が熱くならない。",
            "대표청구항": "【請求項1】二重の壁を持つ蓋。",
            "청구항 수": "7",
            "출원번호": "2008-100213",
            "공개번호/공표/재공표": "2010-012345",
            "공고번호": "1995-012345",
            "인용 문헌번호 (F1)": "JP2020-012345 A",
            "공개일": "2010-01-21",
            "등록번호": "6123456",
            "등록일": "2017-05-10",
            "출원인 국적": "JP",
            "우선권 번호": "2007-100213",
            "Current IPC Main": "A47J-027/21",
            "Current IPC All": "A47J-036/06 | A47J-027/21",
            "Original IPC Main": "F26B-009/00",
            "Original IPC All": "F26B-009/00",
            "Original FI[JP]": "A47J-027/21",
            "Original F-term[JP]": "4B055AA34 | 4B055BA01",
            "WIPS패밀리 ID": "12345678",
            "WIPS ON key": "2717000000213",
        },
        {"id": "JP6123456B", "lang": "ja", "date": "2017-05-10", "related": ["JP2010012345A"]}
        | {"application": "JP2008-100213", "family": "wips:12345678", "citations": None}
        | {"labels": IPC | {"fi": ["A47J27/21"], "fterm": ["4B055AA34", "4B055BA01"]}},
    ),
    "KIPRIS": (
        {
            "순번": "1",
            "발명의명칭": "이중벽 주전자 뚜껑",
            "IPC분류": "A47J 27/21(2006.01.01)|A47J 36/06(2006.01.01)",
            "출원번호": "1020160100214",
            "출원일자": "2016.10.24",
            "출원인": "보기 주식회사",
            "등록번호": "1018100210000",
            "등록일자": "2018.04.02",
            "공개번호": "",
            "공개일자": "",
            "법적상태": "등록",
            "요약": "뚜껑의 벽이 두 겹이어서 손이 뜨겁지 않다.",
        },
        {
            "id": "KR101810021B1",
            "date": "2018-04-02",
            "labels": IPC,
            "application": "KR1020160100214",
        },
    ),
    "DEPATISnet": (
        {
            "Veröffentlichungs-Nummer": "DE000010100211A1",
            "Anmeldedatum": "04.01.2001",
            "Veröffentlichungs-Datum": "11.07.2002",
            "IPC-Hauptklasse": "A47J 27/21",
            "IPC-Neben-/Indexklassen": "A47J 36/06",
            "Prüfstoff-IPC": "F26B 9/00",
            "Erfinder": "Muster, Erika, 12345 Ort, DE",
            "Anmelder/Inhaber": "Beispiel GmbH, 12345 Ort, DE",
            "Titel": f"[DE] Wasserkocher [EN] {TITLE}",
            "Zusammenfassung": f"[DE] Der Deckel hat zwei Wände. [EN] {ABSTRACT}",
        },
        {"id": "DE10100211A1", "lang": "en", **TEXT, "date": "2002-07-11", "labels": IPC},
    ),
    "PatBase": (
        {
            "Family number": "51234567",
            "Patent number": "US2017100207 AA",
            "Title": f"[EN] {TITLE}",
            "Abstract": f"Source: US2017100207A [EN] {ABSTRACT}",
            "Probable assignee": "EXAMPLE WORKS INC",
            "International class (IPC 8)": "A47J27/21 A47J36/06",
        },
        {"id": "US20170100207", **TEXT, "family": "51234567", "labels": IPC},
    ),
    "Innography": (
        {
            "Title": TITLE,
            "Abstract": ABSTRACT,
            "Publication Number": "US9100203 B2",
            "Publication Country": "US",
            "Publish Date": "8/14/2015",
            "File Date": "1/2/2014",
            "Est. Expiration Date": "1/2/2034",
            "All IP Classifications": "A47J02721000, A47J03606000",
            "Number of Backward References": "4",
        },
        {"id": "US9100203", **TEXT, "date": "2015-08-14", "labels": IPC},
    ),
    "Espacenet in French": (
        {
            "N°": "1",
            "Titre": TITLE,
            "Demandeurs": "EXEMPLE SA [FR]",
            "Numéro de publication": "FR3000101A1\nFR3000101B1",
            "Priorité la plus ancienne": "2012-12-21",
            "CIB": "A47J27/21\nA47J36/06",
            "Date de publication": "2014-06-27",
            "Numéro de famille": "047000101",
        },
        {
            "id": "FR3000101A1",
            "date": "2014-06-27",
            "family": "47000101",
            "labels": IPC,
            "related": None,
        },
    ),
    "an office's unpublished filings": (
        {"Application No.": "24100207.5", "Title of the application": TITLE},
        {"id": "24100207.5", "title": TITLE},
    ),
}

BIGQUERY = {
    "publication_number": "EP-2900218-A1",
    "application_number": "EP-14100218-A",
    "country_code": "EP",
    "kind_code": "A1",
    "application_kind": "A",
    "pct_number": "",
    "family_id": "-1",
    "title_localized": [{"text": TITLE, "language": "en", "truncated": False}],
    "abstract_localized": [{"text": ABSTRACT, "language": "en", "truncated": False}],
    "publication_date": 20150805,
    "grant_date": 0,
    "assignee_harmonized": [{"name": "EXAMPLE WORKS", "country_code": "US"}],
    "cpc": [{"code": "Y02B40/00", "first": False}, {"code": "A47J27/21183", "first": True}],
    "citation": [{"publication_number": "US-6100203-A", "application_number": "", "category": "X"}],
    "priority_claim": [{"application_number": "US-201314100218-A"}],
}
OBJECTS = {
    "BigQuery": (
        BIGQUERY,
        {"id": "EP2900218", **TEXT, "labels": CPC, "citations": ["US6100203"], "family": None}
        | {"application": "EP-14100218-A", "applicants": ["EXAMPLE WORKS"], "date": "2015-08-05"},
    ),
    "Patent Public Search": (
        {
            "numFound": 1,
            "query": {"q": "kettle", "databaseFilters": [{"databaseName": "USPAT"}]},
            "patents": [
                {
                    "guid": "US-11800219-B2",
                    "publicationReferenceDocumentNumber": "11800219",
                    "compositeId": "70000219!US-US-11800219",
                    "datePublished": "2023-10-24T00:00:00Z",
                    "inventionTitle": '<span term="kettle">Kettle</span> with a cool lid',
                    "abstractHtml": f"{ABSTRACT}<br />",
                    "type": "USPAT",
                    "mainClassificationCode": "1/1",
                    "applicantName": ["Example Works"],
                    "inventorsShort": "Leaf; Ada et al.",
                    "applicationNumber": "17/100219",
                    "applicationFilingDate": ["2021-01-04T00:00:00Z"],
                    "ipcCodeFlattened": "A47J27/21;A47J36/06",
                    "cpcAdditionalFlattened": "Y02B40/00",
                    "cpcInventiveFlattened": "A47J27/21183",
                    "familyIdentifierCur": 70000219,
                    "kindCode": ["B2"],
                }
            ],
        },
        {
            "id": "US11800219",
            **TEXT,
            "date": "2023-10-24",
            "labels": IPC | CPC,
            "family": "70000219",
        }
        | {"application": "US17/100219", "inventors": ["Leaf, Ada"], "related": None},
    ),
    "HUPD": (
        {
            "application_number": "14100220",
            "publication_number": "US20160100220A1-20160114",
            "title": TITLE,
            "decision": "ACCEPTED",
            "date_produced": "20151230",
            "date_published": "20160114",
            "patent_number": "9100220",
            "inventor_list": [{"inventor_name_last": "Leaf", "inventor_name_first": "Ada"}],
            "abstract": ABSTRACT,
            "claims": CLAIM,
            "summary": "In short, the lid has two walls.",
            "full_description": "The invention is about kettles.",
        },
        {
            "id": "US20160100220",
            **TEXT,
            "claims": CLAIM,
            "date": "2016-01-14",
            "related": ["US9100220"],
        }
        | {"description": "The invention is about kettles.", "inventors": ["Ada Leaf"]},
    ),
    "Lens": (
        {
            "total": 1,
            "data": [
                {
                    "lens_id": "000-000-000-000-102",
                    "jurisdiction": "EP",
                    "doc_number": "2900218",
                    "kind": "A1",
                    "date_published": "2015-08-05",
                    "lang": "de",
                    "biblio": {
                        "invention_title": [
                            {"text": "Topf", "lang": "de"},
                            {"text": TITLE, "lang": "en"},
                        ],
                        "classifications_ipcr": {
                            "classifications": [{"symbol": each} for each in IPC["ipc"]]
                        },
                        "application_reference": {"jurisdiction": "EP", "doc_number": "14100218"},
                    },
                    "abstract": [{"text": ABSTRACT, "lang": "en"}],
                }
            ],
        },
        {"id": "EP2900218", "lang": "en", **TEXT, "labels": IPC, "application": "EP14100218"},
    ),
    "PatentsView's API": (
        {
            "error": False,
            "patents": [
                {
                    "patent_id": "10000101",
                    "patent_date": "2018-06-19",
                    "patent_title": TITLE,
                    "patent_abstract": ABSTRACT,
                    "cpc_current": [
                        {"cpc_subclass_id": each[:4], "cpc_group_id": each} for each in CPC["cpc"]
                    ],
                }
            ],
        },
        {"id": "US10000101", **TEXT, "labels": CPC},
    ),
    "KIPRIS Plus": (
        {
            "response": {
                "body": {
                    "items": {
                        "item": [
                            {
                                "inventionTitle": "이중벽 주전자 뚜껑",
                                "applicationNumber": "1020160100214",
                                "astrtCont": "뚜껑의 벽이 두 겹이어서 손이 뜨겁지 않다.",
                                "ipcNumber": "A47J 27/21|A47J 36/06",
                                "publicationNumber": None,
                                "openNumber": "1020180100214",
                                "openDate": "20180502",
                                "registerNumber": "1020025380000",
                                "registerStatus": "등록",
                            }
                        ]
                    }
                }
            }
        },
        {"id": "KR20180100214", "related": ["KR102002538B1"], "labels": IPC, "date": "2018-05-02"}
        | {"abstract": "뚜껑의 벽이 두 겹이어서 손이 뜨겁지 않다."},
    ),
    "Elasticsearch": (
        {
            "took": 3,
            "hits": {"hits": [{"_id": "x1", "_source": {"pn": "US9100203B2", "title": TITLE}}]},
        },
        {"id": "US9100203", "title": TITLE},
    ),
}


def assert_converts(cli, tmp_path, data, expected):
    (tmp_path / "export").write_bytes(data)
    record = cli("convert", tmp_path / "export").json
    assert {field: record.get(field) for field in expected} == expected


@pytest.mark.parametrize("site", TABLES)
@pytest.mark.parametrize("save", [as_text(",", ""), as_workbook], ids=["CSV", "xlsx"])
def test_a_table_reads_with_no_flags(site, save, cli, tmp_path):
    row, expected = TABLES[site]
    rows = [["Results of the search for the title: kettle"], [], list(row), list(row.values())]
    assert_converts(cli, tmp_path, save(rows), expected)


@pytest.mark.parametrize("site", OBJECTS)
def test_json_reads_with_no_flags(site, cli, tmp_path):
    answer, expected = OBJECTS[site]
    assert_converts(cli, tmp_path, json.dumps(answer, indent=1).encode(), expected)


def test_nested_parquet_reads_as_its_json_does(cli, tmp_path):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([BIGQUERY]), file)
    assert_converts(cli, tmp_path, file.getvalue(), OBJECTS["BigQuery"][1])


def test_the_index_s_plain_text_reads_as_its_table_does(cli, tmp_path, read_data):
    row, expected = TABLES["Derwent Innovations Index"]
    lines = (f"{tag} {text.replace('; ', chr(10) + '   ')}\r\n" for tag, text in row.items())
    text = f"\ufeffFN Clarivate Analytics Web of Science\r\nVR 1.0\r\n{''.join(lines)}ER\r\n\r\nEF"
    assert_converts(cli, tmp_path, text.encode(), expected)
    assert read_data(text.partition("\nER")[0]).reasons == ["invalid_row"]
