#pragma once

#include "io/report/html.hpp"

namespace panelboot::report {

// The colours are Okabe and Ito's, and none carries a meaning alone.
inline Html style_sheet() {
  return R"(
*{box-sizing:border-box;print-color-adjust:exact;-webkit-print-color-adjust:exact}
html{font:16px/1.5 system-ui,sans-serif;color:#1b1f23;background:#fff;text-size-adjust:100%}
body{max-width:60rem;margin:0 auto;padding:1.5rem 1rem 3rem;overflow-wrap:break-word}
h1{font-size:1.6rem;line-height:1.2;margin:.1rem 0 .3rem}
h2{font-size:1.25rem;line-height:1.25;margin:2.6rem 0 .6rem;padding-top:1rem;border-top:1px solid #d5d9dd}
h3{font-size:1.05rem;margin:1.8rem 0 .4rem}
p,ul,dl{margin:.5rem 0;max-width:48rem}ul{padding-left:1.2rem}li{margin:.2rem 0}
dt{font-weight:600}dd{margin:0 0 .5rem 1rem;white-space:pre-line}dd ul,dd dl{margin:0}
a{color:#0072b2}nav{margin-top:1.5rem;font-size:.9rem}nav a{margin-right:1rem;display:inline-block}
header p,small,.note,.x,.y,.legend{color:#555e66}header p{margin:0;max-width:none}
small{display:block;font-size:.78rem;line-height:1.3;font-weight:400}
code{font:.85rem ui-monospace,monospace;overflow-wrap:anywhere}
pre{white-space:pre-wrap;background:#f4f5f6;padding:.7rem}
.verdict{margin:1.2rem 0;padding:.8rem 1rem;background:#f4f5f6;border-left:6px solid #777}
.verdict h2{border:0;margin:0;padding:0}.verdict p{max-width:none}
.verdict.yes{border-color:#0072b2}.verdict.no{border-color:#d55e00}
b.yes{color:#0072b2}b.no{color:#b34e00}b.unknown{color:#555e66;font-weight:400}
mark{background:#f0e442;color:#000;font-size:.78rem;font-weight:600;padding:.1em .45em;border-radius:3px}
figure{margin:1.2rem 0;min-width:0}figcaption{font-weight:600;line-height:1.35;margin-bottom:.4rem}
.note{font-size:.82rem;line-height:1.4}
.columns{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,25rem),1fr));column-gap:2.5rem}
.columns figure{margin:.6rem 0}.scroll{overflow-x:auto}
table{border-collapse:collapse;width:100%;font-size:.85rem;line-height:1.35;font-variant-numeric:tabular-nums}
th,td{padding:.25rem .45rem;text-align:right;border-bottom:1px solid #e6e8eb}
th{vertical-align:bottom;border-color:#777;font-weight:600}td{white-space:nowrap;vertical-align:top}
.text{text-align:left;white-space:normal;max-width:32rem}td small{white-space:normal}
tr>:first-child{padding-left:0}tr>:last-child{padding-right:0}
svg{overflow:visible}text{font-size:12px;fill:#555e66;text-anchor:middle}text.left{text-anchor:end}
.chart{padding:0 .5rem 0 3.2rem}.chart>svg{display:block;width:100%}
.full>svg{height:13rem}.low>svg{height:4.5rem}.even>svg{aspect-ratio:1}.even{max-width:27rem}
.x,.y,.legend{font-size:.8rem;line-height:1.35}.x{text-align:center;margin-top:20px}.y{margin:.3rem 0 .6rem -3.2rem}
.legend{margin:.3rem 0}.legend span{display:inline-block;margin-right:.9rem}.legend svg{margin-right:.3rem;vertical-align:-1px}
.forest>div{display:grid;grid-template:"label plot reading"/25% minmax(0,1fr) 20%;column-gap:.8rem;align-items:center;font-size:.85rem;line-height:1.25}
.forest span{min-width:0}.reading{grid-area:reading;text-align:right;font-variant-numeric:tabular-nums}
.strip{grid-area:plot;padding:0;align-self:stretch;position:relative;min-height:1.7rem}.strip>svg{position:absolute;height:100%}
.forest>div:has(small) .strip{min-height:2.6rem}.axis .strip>svg{height:1px}.forest .axis .x{margin-top:22px}
path{fill:none;stroke:currentColor;vector-effect:non-scaling-stroke}
.dot,.speck,.halo{stroke-linecap:round}.dot{stroke-width:9}.speck{stroke-width:5}.halo{stroke-width:19}
.square{stroke-linecap:square;stroke-width:7}.line{stroke-width:2.2}.box{fill:currentColor;stroke:none}
.blue{color:#0072b2}.sky{color:#56b4e9}.orange{color:#e69f00}.vermillion{color:#d55e00}.purple{color:#cc79a7}
.green{color:#009e73}.black{color:#000}.grey{color:#999}.pale{color:#e1e4e7}.tint{color:#56b4e94d}
@media screen and (max-width:40rem){
html{font-size:15px}th,td{padding:.25rem .3rem}table{font-size:.8rem}
.stacked :is(table,thead,tbody){display:block}.stacked tr{display:flex;flex-wrap:wrap;border-bottom:1px solid #d5d9dd}
.stacked tr>*{flex:1 1 0;min-width:0;border:0;padding:.1rem .3rem .2rem 0;white-space:normal}
.stacked tr>:first-child{flex:0 0 100%;font-weight:600}.stacked th{font-size:.72rem;font-weight:400}
.stacked .text:is(:nth-child(2),:nth-child(3)){flex-grow:1.5}.stacked th:first-child{display:none}
.forest>div{grid-template:"label reading" auto "plot plot" auto/minmax(0,1fr) auto;padding-top:.3rem;border-top:1px solid #e6e8eb}
.forest>div .strip,.forest>div:has(small) .strip{min-height:1.2rem}.forest>.axis{padding:0}}
@media print{
@page{margin:15mm}html{font-size:12px}body{max-width:none;padding:0}nav{display:none}text{font-size:10px}
.scroll{overflow:visible}td.text{overflow-wrap:anywhere}
figure:has(tr:nth-child(21),.forest>div:nth-child(21)){break-inside:auto}
figure,tr,.verdict,.forest>div{break-inside:avoid}h2,h3,figcaption{break-after:avoid}}
)"_html;
}

}  // namespace panelboot::report
