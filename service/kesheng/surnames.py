"""Chinese surnames, by how surely each marks a name. A string holds one-character surnames."""

# These seldom start an ordinary word, so a name with one can stand alone as a signature.
UNMISTAKABLE_SURNAMES = (
    "王李张刘陈杨赵吴徐孙朱郭郑梁宋韩邓冯曹彭肖董潘袁蔡蒋杜魏吕卢姚沈姜崔谭汪廖贾"
)
COMMON_SURNAMES = UNMISTAKABLE_SURNAMES + (
    "黄周马胡何林高罗谢唐许曾田余于叶程苏丁任钟陆范石金韦夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶"
    "贺毛郝顾龚邵万覃武钱戴严欧莫孔向汤"
)
SURNAMES = COMMON_SURNAMES + (
    "傅阎常康易乔赖文施洪辛柯庄温牛樊葛邢安齐伍庞颜倪聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒"
    "阮纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游靳管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤阳穆农司卓古吉"
    "缪简车项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂佟应臧闵苟邬边卞姬仇栾隋商刁沙荣巫寇桑郎"
    "甄丛仲虞敖巩佘池查麻苑迟邝萧"
)
DOUBLE_SURNAMES = ("欧阳", "司马", "上官", "诸葛", "皇甫", "慕容", "司徒", "令狐")
