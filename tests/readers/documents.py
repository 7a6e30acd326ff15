"""Invented patents in each office's XML."""


def _parts(tag, symbol, position):
    group, subgroup = symbol[4:].split("/")
    return (
        f"<{tag}><section>{symbol[0]}</section><class>{symbol[1:3]}</class>"
        f"<subclass>{symbol[3]}</subclass><main-group>{group}</main-group>"
        f"<subgroup>{subgroup}</subgroup><symbol-position>{position}</symbol-position></{tag}>"
    )


def uspto(number="07654321", title="Tea kettle", doctype='SYSTEM "absent.dtd" [ ]'):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE us-patent-grant {doctype}>
<us-patent-grant lang="EN"><us-bibliographic-data-grant>
<publication-reference><document-id><country>US</country><doc-number>{number}</doc-number>
<kind>B2</kind><date>20100202</date></document-id></publication-reference>
<classifications-ipcr>{_parts("classification-ipcr", "H05B3/02", "L")}
{_parts("classification-ipcr", "A47J27/21", "F")}</classifications-ipcr>
<classifications-cpc><main-cpc>{_parts("classification-cpc", "A47J27/21008", "F")}</main-cpc>
<further-cpc>{_parts("classification-cpc", "Y02B40/00", "L")}</further-cpc></classifications-cpc>
<invention-title>{title}</invention-title>
<us-references-cited><us-citation><patcit><document-id><country>US</country>
<doc-number>2005/0012345</doc-number><kind>A1</kind></document-id></patcit>
<classification-cpc-text>F24H 1/00</classification-cpc-text>
<classification-ipc><main-classification>F24H001/00</main-classification></classification-ipc>
</us-citation></us-references-cited>
<us-field-of-classification-search><classifications-ipcr>
{_parts("classification-ipcr", "B65D1/00", "F")}</classifications-ipcr>
</us-field-of-classification-search>
<us-parties><us-applicants><us-applicant app-type="applicant"><addressbook>
<orgname>Brew Co.</orgname></addressbook></us-applicant></us-applicants>
<inventors><inventor><addressbook><last-name>Leaf</last-name><first-name>Ada</first-name>
</addressbook></inventor></inventors></us-parties>
</us-bibliographic-data-grant>
<abstract><p>It boils H<sub>2</sub>O\xa0at 100&#xb0; C.</p></abstract>
<description><heading>FIELD</heading><p>See <figref>FIG. 1</figref>.<maths><math><mi>x</mi>
</math></maths></p></description>
<claims><claim><claim-text>1. A kettle with:<claim-text>a lid.</claim-text></claim-text></claim>
</claims></us-patent-grant>
"""


def epo(kind="A1", date="20010103", body="", ipc=None):
    ipc = ipc or (
        "<B510EP><classification-ipcr><text>A47J  27/21        20060101AFI20060101BHEP</text>"
        "</classification-ipcr></B510EP>"
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<ep-patent-document lang="de" country="EP" doc-number="0512345" kind="{kind}" date-publ="{date}">
<SDOBI><B500>{ipc}
<B540><B541>de</B541><B542>Teekessel</B542><B541>en</B541><B542>Tea kettle</B542></B540>
<B560><B561><text>US-A- 4 123 456</text></B561></B560></B500>
<B700><B710><B711><snm>Brau GmbH</snm></B711></B710>
<B720><B721><snm>Blatt, Ada</snm></B721></B720></B700></SDOBI>{body}</ep-patent-document>
"""


def marec(kind="A1", date="20010103", body=""):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<patent-document ucid="EP-0512345-{kind}" lang="EN" date="{date}"><bibliographic-data>
<technical-data><classification-ipc><edition>7</edition>
<main-classification>H05B 3/02</main-classification></classification-ipc>
<classifications-ipcr>
<classification-ipcr>A47J  27/21        20060101A I20051008RMEP</classification-ipcr>
<classification-ipcr status="deleted">B65D   1/00  20060101A I20051008RMEP</classification-ipcr>
<classification-ipcr>H05B   3/02        20060101A I20051008RMEP</classification-ipcr>
</classifications-ipcr>
<classification-ecla><classification-symbol>F24H 1/00B</classification-symbol></classification-ecla>
<invention-title lang="FR">Bouilloire</invention-title>
<invention-title lang="EN">Tea kettle</invention-title>
<citations><patent-citations><patcit ucid="US-4123456-A"/></patent-citations></citations>
</technical-data><parties><inventors>
<inventor format="epo"><addressbook><name>LEAF ADA</name></addressbook></inventor>
<inventor format="original"><addressbook><last-name>Leaf, Ada</last-name></addressbook></inventor>
</inventors></parties></bibliographic-data>{body}</patent-document>
"""


JPO_ST36 = """<?xml version="1.0" encoding="UTF-8"?>
<jp-official-gazette xmlns:jp="http://www.jpo.go.jp" kind-of-st16="A"><bibliographic-data>
<publication-reference><document-id><doc-number>2010012345</doc-number>
<kind>公開特許公報(A)</kind><date>20100121</date></document-id></publication-reference>
<invention-title>湯沸かし器</invention-title>
<parties><jp:applicants-agents-article><applicant><addressbook><name>茶器株式会社</name>
</addressbook></applicant><agent><addressbook><name>代理 一郎</name></addressbook></agent>
</jp:applicants-agents-article>
<inventors><inventor><addressbook><name>茶山 花子</name></addressbook></inventor></inventors>
</parties>
<classification-ipc><edition/><main-clsf>A47J  27/21        20060101AFI20091218BHJP</main-clsf>
</classification-ipc>
<classification-national><country>JP</country><main-clsf>A47J27/21 101A</main-clsf>
<further-clsf>H05B3/02</further-clsf></classification-national>
<jp:theme-code-info><jp:theme-code>4B055</jp:theme-code></jp:theme-code-info>
<jp:f-term-info><jp:f-term>4B055AA34</jp:f-term></jp:f-term-info></bibliographic-data>
<description><p>湯を沸かす。<patcit><text>特開平９－１２３４５号公報</text></patcit></p></description>
<claims/><abstract><p>速く沸く。</p></abstract>
<jp:contents-of-amendment><claims><claim>蓋を持つ器。</claim></claims></jp:contents-of-amendment>
</jp-official-gazette>
"""

JPO_ST96 = """<?xml version="1.0" encoding="UTF-8"?>
<j:UnexaminedPatentPublication xmlns:j="urn:j" xmlns:p="urn:p">
<j:UnexaminedPatentPublicationBibliographicData>
<j:PatentPublicationIdentification><p:PublicationNumber>2010012345</p:PublicationNumber>
<p:PublicationDate>2010-01-21</p:PublicationDate></j:PatentPublicationIdentification>
<p:InventionTitle>湯沸かし器</p:InventionTitle>
<j:UnexaminedPatentPublicationPartyBag>
<j:Applicant><p:Name><p:EntityName>茶器株式会社</p:EntityName></p:Name></j:Applicant>
<j:RegisteredPractitioner><p:EntityName>代理 一郎</p:EntityName></j:RegisteredPractitioner>
<j:Inventor><p:Name><p:EntityName>茶山 花子</p:EntityName></p:Name></j:Inventor>
</j:UnexaminedPatentPublicationPartyBag>
<j:IPCClassification><p:Edition/>
<p:MainClassification>A47J  27/21        20060101AFI20091218BHJP</p:MainClassification>
</j:IPCClassification>
<j:NationalClassification><p:IPOfficeCode>JP</p:IPOfficeCode>
<j:MainNationalClassification><p:PatentClassificationText>A47J27/21 101A
</p:PatentClassificationText></j:MainNationalClassification>
<j:FurtherNationalClassification><p:PatentClassificationText>H05B3/02
</p:PatentClassificationText></j:FurtherNationalClassification></j:NationalClassification>
<j:SearchField><j:IPCClassification><p:MainClassification>B65D 1/00</p:MainClassification>
</j:IPCClassification></j:SearchField>
<j:ThemeCodeInformationBag><j:ThemeCodeInformation>4B055</j:ThemeCodeInformation>
</j:ThemeCodeInformationBag>
<j:FtermInformationBag><j:FtermInformation>4B055AA34</j:FtermInformation></j:FtermInformationBag>
</j:UnexaminedPatentPublicationBibliographicData>
<j:Description><p:P>湯を沸かす。</p:P></j:Description>
<p:Claims><p:Claim><p:ClaimNumber>1</p:ClaimNumber><p:ClaimText>蓋を持つ器。</p:ClaimText></p:Claim>
</p:Claims><p:Abstract><p:P>速く沸く。</p:P></p:Abstract>
<j:AmendmentContentsBag><j:Description><p:PatentCitationText>特開平９－１２３４５号公報
</p:PatentCitationText></j:Description></j:AmendmentContentsBag>
</j:UnexaminedPatentPublication>
"""
