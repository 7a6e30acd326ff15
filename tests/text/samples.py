"""One invented abstract about a bicycle brake, in each of several languages."""

ABSTRACTS = {
    "en": "A bicycle brake has two arms that press pads against a rim when a cable is pulled.",
    "de": "Eine Fahrradbremse hat zwei Arme, die Beläge gegen die Felge drücken, wenn der "
    "Fahrer am Seilzug zieht.",
    "fr": "Un frein de bicyclette comporte deux bras qui pressent des patins contre la jante "
    "lorsque le cycliste tire sur le câble.",
    "es": "Un freno de bicicleta tiene dos brazos que presionan las zapatas contra la llanta "
    "cuando el ciclista tira del cable.",
    "it": "Un freno per bicicletta ha due bracci che premono i pattini contro il cerchione "
    "quando il ciclista tira il cavo.",
    "pt": "Um freio de bicicleta tem dois braços que pressionam as sapatas contra o aro quando "
    "o ciclista puxa o cabo.",
    "ru": "Велосипедный тормоз имеет два рычага, которые прижимают колодки к ободу при "
    "натяжении троса.",
    "zh": "一种自行车刹车装置，包括两个刹车臂，拉动钢索时将刹车片压向轮圈。",
    "ko": "자전거 브레이크는 케이블을 당기면 패드를 림에 누르는 두 개의 암을 포함한다.",
    "ja": "自転車用ブレーキは、ケーブルを引くとパッドをリムに押し付ける二本のアームを備える。",
}
