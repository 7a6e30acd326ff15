"""The EPO's exchange format and WIPO's publications, invented in the shape of real ones."""

import json

from lxml import etree

from tests.readers.test_cases import CASES

OPS = (CASES / "exports" / "epo-ops-biblio.xml").read_text()


def id_of(country, number, kind):
    parts = f"<country>{country}</country><doc-number>{number}</doc-number><kind>{kind}</kind>"
    return f"<document-id>{parts}</document-id>"


def docdb(number, status="C"):
    return f"""\
<exch:exchange-document country="DE" doc-number="{number}" kind="A1" date-publ="20020711"
 family-id="7000211" status="{status}"><exch:bibliographic-data>
<exch:patent-classifications>
<patent-classification><classification-scheme scheme="CPCI"/>
<classification-symbol>Y02B  40/00   </classification-symbol></patent-classification>
<patent-classification><classification-scheme scheme="CPCI"/>
<classification-symbol>A47J  27/21   </classification-symbol><symbol-position>F</symbol-position>
</patent-classification></exch:patent-classifications>
<exch:application-reference data-format="epodoc">{id_of("", "DE2001100211", "")}
</exch:application-reference>
<exch:application-reference data-format="docdb">{id_of("DE", number, "A")}
</exch:application-reference>
<exch:parties><exch:inventors>
<exch:inventor data-format="docdb"><exch:inventor-name><name>CECH A</name></exch:inventor-name>
</exch:inventor><exch:inventor data-format="original"><exch:inventor-name><name>&Ccaron;ech, Ada
</name></exch:inventor-name></exch:inventor></exch:inventors></exch:parties>
<exch:invention-title lang="en">Kettle</exch:invention-title>
<exch:references-cited><exch:citation><patcit>{id_of("US", "6100203", "A")}</patcit></exch:citation>
</exch:references-cited></exch:bibliographic-data>
<exch:abstract data-format="original"><exch:p>Er kocht. It boils.</exch:p></exch:abstract>
<exch:abstract lang="en"><exch:p>It boils.</exch:p></exch:abstract>
<exch:patent-family><exch:family-member>
<exch:application-reference data-format="docdb">{id_of("US", "10020302", "A")}
</exch:application-reference>
<exch:publication-reference data-format="docdb">{id_of("US", "6900203", "B2")}
</exch:publication-reference></exch:family-member></exch:patent-family></exch:exchange-document>
"""


def test_a_docdb_delivery_is_read_one_document_at_a_time(read_data):
    documents = (
        docdb(10100211)
        + docdb(10100212, "D")
        + docdb(10100213).replace("</name>", "")
        + docdb(10100214)
    )
    found = read_data(
        '<?xml version="1.0"?><!DOCTYPE exch:exchange-documents SYSTEM "docdb-entities.dtd">'
        f'<exch:exchange-documents xmlns:exch="urn:exchange">{documents}</exch:exchange-documents>'
    )
    assert (found.ids, found.reasons) == (["DE10100211A1", "DE10100214A1"], ["invalid_xml"])
    assert found.records[0] == {
        "id": "DE10100211A1",
        "lang": "en",
        "date": "2002-07-11",
        "kind": "A1",
        "family": "7000211",
        "application": "DE10100211A",
        "related": ["US6900203"],
        "title": "Kettle",
        "abstract": "It boils.",
        "inventors": ["Čech, Ada"],
        "citations": ["US6100203"],
        "labels": {"cpc": ["A47J27/21", "Y02B40/00"]},
    }


def test_claims_from_ops_join_their_front_page(read_data):
    claims = f"""<?xml version="1.0"?><ops:world-patent-data xmlns:ops="urn:ops" xmlns:ftxt="urn:f">
<ftxt:fulltext-documents><ftxt:fulltext-document><bibliographic-data>
<publication-reference data-format="docdb">{id_of("US", "2006100215", "A1")}</publication-reference>
</bibliographic-data><claims lang="EN"><claim><claim-text>1. A rack.</claim-text></claim></claims>
</ftxt:fulltext-document></ftxt:fulltext-documents></ops:world-patent-data>"""
    assert read_data(OPS + claims).clean == [read_data(OPS).clean[0] | {"claims": "1. A rack."}]


def mirrored(element):
    content = {f"@{name}": value for name, value in element.items()}
    if len(element) == 0:
        return content | {"$": element.text or ""}
    for child in element:
        content.setdefault(etree.QName(child).localname, []).append(mirrored(child))
    return content


def test_an_answer_of_ops_in_json_reads_as_its_xml_does(read_data):
    answer = {"ops:world-patent-data": mirrored(etree.fromstring(OPS.encode()))}
    assert read_data(json.dumps(answer)).clean == read_data(OPS).clean


def test_an_international_application(read_data):
    text = """<wo-patent-document country="WO" doc-number="100216" kind="A1" lang="en">
<bibliographic-data><publication-reference><document-id><doc-number>100216</doc-number>
<date>20040527</date></document-id></publication-reference>
<classification-ipc><edition>7</edition><main-classification>A47J 27/21</main-classification>
</classification-ipc><application-reference><document-id><country>GB</country>
<doc-number>004216</doc-number><date>20031113</date></document-id></application-reference>
<parties><applicants><applicant><addressbook><orgname>Brew Ltd</orgname></addressbook></applicant>
<applicant app-type="applicant-inventor"><addressbook><last-name>Leaf</last-name>
<first-name>Ada</first-name></addressbook></applicant></applicants></parties>
<invention-title lang="fr">Bouilloire</invention-title>
<invention-title lang="en">Kettle</invention-title></bibliographic-data>
<claims><claim><claim-text>A kettle.</claim-text></claim></claims>
<search-report-data><classification-ipc><main-classification>H05B</main-classification>
</classification-ipc><patcit dnum="US6100203"/></search-report-data></wo-patent-document>"""
    assert read_data(text).clean == [
        {
            "id": "WO2004100216",
            "lang": "en",
            "date": "2004-05-27",
            "kind": "A1",
            "application": "PCT/GB2003/004216",
            "title": "Kettle",
            "claims": "A kettle.",
            "applicants": ["Brew Ltd"],
            "inventors": ["Ada Leaf"],
            "citations": ["US6100203"],
            "labels": {"ipc": ["A47J27/21"]},
        }
    ]
