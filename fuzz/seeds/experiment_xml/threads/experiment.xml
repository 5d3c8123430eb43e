<HPCToolkitExperiment version="2.2">
<Metric i="0" o="0" n="cost:Sum (I)" v="derived-incr" t="inclusive" partner="1" show="1"><MetricFormula t="combine" frm="sum($0, $0)"/><MetricFormula t="finalize" frm="$0"/></Metric>
<Metric i="1" n="cost:Sum (E)" v="derived-incr" t="exclusive" partner="0"><Info><NV n="period" v="2"/><NV n="weighted" v="0"/></Info></Metric>
<Metric i="2" n="share" v="derived" show-percent="0"><MetricFormula t="view" frm="100 * #0 / @0 + sqrt($1)"/></Metric>
<MetricDB i="0" n="cost (I)" db-id="0"/><MetricDB i="1" n="cost (E)" db-id="1"/>
<LoadModule i="1" n="a.out"/><File i="2" n="a.c"/><Procedure i="3" n="&lt;program root&gt;" f="4"/><Procedure i="4" n="a.B.c" descriptor="()V"/>
<M n="0" v="4"/><PF i="2" s="1" n="3" lm="1" f="2"><M n="0" v="4"/><C i="3" s="2" l="1"><PF i="3" s="3" n="4" l="5-9"><M n="0" v="4"/><M n="1" v="2"/>
<Pr i="4" s="4" n="-" l="6"><S i="5" s="5" l="7"><M n="0" v="4"/><M n="1" v="2"/></S></Pr></PF></C></PF>
</HPCToolkitExperiment>
