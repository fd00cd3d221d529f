// Runs at the end of the report that run.sh writes, and leaves its verdict on the body.
"use strict";

function probe() {
    const count = (selector) => document.querySelectorAll(selector).length;
    const caption = () => document.getElementById("caption").textContent;
    const press = (id) => document.getElementById(id).click();
    const faults = [];
    const check = (what, holds) => holds || faults.push(what);

    const opening = document.querySelector("p");
    check("the conclusion first", opening.textContent.startsWith("rackfit gains"));
    check("on the first screen", opening.getBoundingClientRect().bottom < window.innerHeight);
    check("a row for each assumption", document.querySelectorAll("#conclusion table")[1].rows.length === 5);
    check("the table", document.getElementById("figures").textContent.includes("goodput"));
    check("a chart for each policy", count("#charts svg") === 2);
    check("charts that are drawn", document.querySelector("#charts polygon").getBBox().width > 100);
    check("no NaN", !document.getElementById("charts").innerHTML.includes("NaN"));
    check("every node", count(".rack i") === 36 && count(".rack .target") === 16);
    check("the waiting job", caption().startsWith("<b>大</b> waits"));
    check("a pinned name", document.querySelector(".rack .pinned").title.endsWith('{{data}} & "ü" $& \\'));
    check("a job in the way", count(".rack .moving.target") > 0);
    press("next");
    check("the move", caption().endsWith("move <" + "/script><img src=x onerror=alert(1)><" + "!--."));
    check("the room", count(".rack .free.target") === 16 && count(".rack .moving") === 8);
    press("next");
    check("the start", count(".rack .started") === 16 && document.getElementById("next").disabled);
    press("back");
    check("the way back", count(".rack .started") === 0);
    check("names that stay text", count("img, b") === 0);
    return faults.length === 0 ? "passed" : `failed: ${faults.join(", ")}`;
}

document.body.dataset.verdict = probe();
