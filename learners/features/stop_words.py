"""Function words: articles, pronouns, prepositions, conjunctions and auxiliaries.

A word that is also a noun or a full verb stays out, with or without its accents: French `son` and
`or`, Dutch `was`, Turkish `şu` (`su` is water). The libraries' lists hold such words.
A function word that is missing costs little, since its idf is low.
"""

_WORDS = {
    "cs": """aby ale ani by byl byla bylo byly co do ho jak jako je jeho jehož jejich jejichž její
        jenž ji jsou již ke kde když kterou která které kterého který kterých kterým kteří mezi na
        nad nebo není od po pod podle pro přes před při přičemž se si tak také tato ten tento tedy
        to tohoto toto této tím ve však za ze že""",
    "da": """af alle at blev blive bliver da de dem den denne der deres det dette disse efter eller
        en er et for fra har havde hos hver hvilke hvilken hvilket hvis hvor hvorved idet ikke kan
        med mellem men mod når og også om over på sig sin sine sit skal som så til uden under var
        ved vil være været""",
    "de": """aber als am an auch auf aus bei beim bis bzw da dabei dadurch damit das dass daß dem
        den denen der deren des dessen die diese diesem diesen dieser dieses durch ein eine einem
        einen einer eines er es für gegen gemäß haben hat ihr ihre ihrem ihren ihrer im in indem
        ins ist jede jedem jeden jeder jedes kann kein keine können mit nach nicht ob oder ohne
        sein seine seinem seinen seiner sich sie sind so sowie um und unter vom von vor war welche
        welchem welchen welcher welches wenn werden wie wird wobei wodurch wurde wurden während zu
        zum zur zwischen über""",
    "el": """αλλά αν από αυτά αυτές αυτή αυτό αυτός για δεν είναι ενός επί η θα και κατά κάθε με
        μετά μεταξύ μια μιας μία να οι οποία οποίες οποίο οποίος που προς σε στα στη στην στις στο
        στον στους τα τη την της τις το τον του τους των ως ένα έναν ένας έχει έχουν όπου όπως όταν
        ότι ώστε""",
    "en": """a about after all also an and another any are as at be because been before being both
        but by can could did do does each either for from further had has have having herein how
        however if in into is it its may more most much must no nor of on onto or other said same
        shall should so some such than that the their them then there thereby therefor therefore
        therein thereof thereon thereto these they this those thus to upon very was we were what
        when where whereby wherein whether which while who whose will with would""",
    "es": """al ante aquel aquella así cada como con contra cual cuales cuando cuya cuyas cuyo
        cuyos de del desde dicha dichas dicho dichos donde durante el ella ellas ello ellos en
        entre es esa esas ese eso esos esta estas este esto estos está están fue ha hacia han hasta
        la las le les lo los mediante más ni no otra otras otro otros para pero por porque puede
        pueden que se sea según ser si siendo sin sobre son su sus también tras un una unas uno
        unos""",
    "et": """aga ega ehk ei enne et iga ilma ja jaoks ka kas kes kui kuid kuna kuni kus kusjuures
        mida mille millega milles mis nad nagu need nende ning ole olema oli oma on poolt seda see
        selle sellega selles siis ta tema vahel""",
    "fi": """ei eli ennen että he hän ilman ja jo joiden joissa joita joka jolla jolloin jonka jos
        jossa jota jotka jälkeen kanssa kautta kuin kun mikä mukaan mutta myös ne niiden niin nämä
        ole oleva olevan oli olla on ovat se sekä sen siitä siinä siten sitä tai tämä tämän vai
        välillä""",
    "fr": """afin ainsi au aussi aux avec ce celle celles celui ces cet cette ceux chaque chez
        comme dans de depuis des desdites desdits dont du dudit elle elles en entre est et il ils
        la ladite laquelle le ledit lequel les lesdites lesdits lesquelles lesquels leur leurs lors
        lorsque lui mais ne ni ont ou où par peut peuvent pour qu que qui sa sans se selon ses soit
        sont sous sur tous tout toute toutes un une étant été être""",
    "hu": """ahol aki akkor alatt amely amelyek amelyet amelynek ami amikor az azon azt azzal de
        egy ez ezek ezen ezt felett ha hogy illetve is között meg mely mint minden nem nélkül pedig
        sem szerint után vagy valamint van vannak által és úgy""",
    "it": """ad agli ai al alla alle allo anche che ci ciascun ciascuna come con cui da dagli dai
        dal dalla dalle degli dei del dell della delle dello detta dette detti detto di dove ed
        essere essi esso fra gli ha hanno il in la le lo loro ma mediante negli nei nel nell nella
        nelle non ogni per più può quale quali quando quella quello questa queste questi questo se
        senza si sia sono su sua sue sugli sui sul sull sulla suo suoi tra un una uno viene""",
    "lt": """ant apie ar arba be bei bet buvo būti dėl iki ir iš ji jie jis jo jos jų kad kai kaip
        kiekvienas kur kuri kurie kurio kurios kuris kurių kuriame ne nei nes nuo pagal per po prie
        prieš su tai taip tarp tas to už yra šio šis""",
    "nl": """aan al als bij dan dat de deze die dit door een elk elke en er geen hebben heeft het
        hij hun in is kan kunnen maar met na naar niet of om onder ook op over te tegen ten ter tot
        tussen uit van voor waar waarbij waardoor waarin waarvan wat welke werd worden wordt zich
        zij zijn zo zoals zodat zonder""",
    "no": """alle at av ble bli blir da de dem den denne der deres det dette disse eller en er et
        etter for fra ha hadde har hos hver hvilke hvilken hvis hvor idet ikke kan med mellom men
        mot når og også om over på seg sin sine sitt skal slik som til under uten var vil være
        vært""",
    "pl": """aby albo ale bez by być był była było co czy czym dla do gdy gdzie ich jak jako jego
        jej jest już która które którego której który których którym lub ma między na nad natomiast
        nie od oraz po pod pomiędzy przed przez przy się są ta tak także te tego tej ten to tych
        tym we według za zaś ze że""",
    "pt": """ao aos após as através até cada com como contra cuja cujo da das de desde dessa desse
        desta deste dita ditas dito ditos do dos durante ela elas ele eles em entre essa esse esta
        estas este estes está estão foi isso isto já mais mas na nas nem no nos num numa não onde
        os ou outra outras outro outros para pela pelas pelo pelos pode podem por quais qual quando
        que se seja sem sendo ser seu seus sob sobre sua suas são também um uma umas uns às""",
    "ro": """aceasta această acest acesta aceste acestea acestei acestui ai al ale asupra au ca
        care ce cea cel cele cu când că către dacă dar de despre din dintre după ea ei este fi fie
        fiecare fiind fost fără iar în între la le lor lui mai nu pe pentru poate pot prin sa sau
        se spre sub sunt să un unde unei unor unui şi și""",
    "ru": """без будет бы был была были было быть во для до его ее если есть её же за из или им их
        каждая каждого каждый как когда ко которая которого которое которой котором которые который
        которых кроме ли либо между может могут на над не него нее ней ним них но об он она они оно
        от перед по под после посредством при причем причём со так также того чем через что чтобы
        эта эти этих это этого этой этом этот""",
    "sv": """alla att av de dem den denna deras dess dessa det detta där efter eller en ett från
        för genom ha hade har hos inte kan med mellan men mot när och också om på samt sig sin sina
        sitt ska skall som så till under utan var varje varvid vid vilka vilken vilket är över""",
    "tr": """ama ancak arasında bir biri bu buna bunlar bunların bunu bunun da daha de değil diğer
        en gibi göre hem her herhangi ile ise için kadar ki olan olarak olduğu olup onun sonra
        tarafından tüm ve veya ya önce üzere""",
}

STOP_WORDS = {lang: frozenset(words.split()) for lang, words in _WORDS.items()}
