// Draws the report from its data. Users' text only ever goes into text nodes and attributes.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function add(parent, tag, attributes = {}, text = "") {
    const space = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
    const element = document.createElementNS(space, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return parent.appendChild(element);
}

function drawTable(table, rows) {
    rows.forEach((cells, number) => {
        const row = add(table, "tr");
        for (const cell of cells) add(row, number === 0 || cells.length === 1 ? "th" : "td", {}, cell);
    });
}

function drawSections() {
    const parent = byId("conclusion");
    for (const {title, paragraphs, rows} of data.sections) {
        add(parent, "h2", {}, title);
        for (const paragraph of paragraphs) add(parent, "p", {}, paragraph);
        drawTable(add(add(parent, "div", {class: "wide"}), "table"), rows);
    }
    add(parent, "h2", {}, "The runs");
}

// A sample is its seconds, the node-seconds of each layer, and the job-seconds of waiting.
const layers = [["busy", "useful"], ["stranded", "stranded"], ["spare", "spare"], ["down", "down"]];
const chart = {width: 300, height: 130};
const secondsOf = (policy) => policy.timeline.reduce((sum, [seconds]) => sum + seconds, 0);
const waitingIn = (sample) => sample[layers.length + 1] / sample[0];

function stepLine(timeline, longest, shareOf) {
    let x = 0;
    return timeline.map((sample) => {
        const y = chart.height * (1 - shareOf(sample));
        const from = x;
        x += chart.width * sample[0] / longest;
        return `${from},${y} ${x},${y}`;
    }).join(" ");
}

function drawChart(policy, longest, mostWaiting) {
    const figure = add(byId("charts"), "figure");
    add(figure, "figcaption", {}, policy.name);
    const svg = add(figure, "svg", {
        viewBox: `0 -14 ${chart.width} ${chart.height + 30}`,
        role: "img",
        "aria-label": `Nodes by use over time, for ${policy.name}`,
    });
    const end = chart.width * secondsOf(policy) / longest;
    const fill = (shareOf, colour) => add(svg, "polygon", {
        points: `0,${chart.height} ${stepLine(policy.timeline, longest, shareOf)} ${end},${chart.height}`,
        fill: data.colours[colour],
    });
    fill(() => 1, "no demand");
    for (let top = layers.length; top > 0; --top) {
        const stacked = (sample) => sample.slice(1, top + 1).reduce((a, b) => a + b);
        fill((sample) => stacked(sample) / sample[0] / data.nodes, layers[top - 1][1]);
    }
    add(svg, "polyline", {
        points: stepLine(policy.timeline, longest, (sample) => waitingIn(sample) / mostWaiting),
        fill: "none",
        stroke: "#000",
        "stroke-dasharray": "3 2",
    });
    const right = {x: chart.width, "text-anchor": "end"};
    add(svg, "text", {y: -3}, `${data.nodes} nodes`);
    add(svg, "text", {...right, y: -3}, `${Math.ceil(mostWaiting)} jobs`);
    add(svg, "text", {y: chart.height + 13}, "0");
    add(svg, "text", {...right, y: chart.height + 13}, `${(longest / 3600).toFixed(1)} h`);
}

function drawCharts() {
    for (const [label, colour] of [...layers, ["no demand", "no demand"]]) {
        add(byId("chart-key"), "i", {style: `background: ${data.colours[colour]}`}).after(label);
    }
    const longest = Math.max(1, ...data.policies.map(secondsOf));
    const mostWaiting = Math.max(1, ...data.policies.flatMap(({timeline}) => timeline.map(waitingIn)));
    for (const policy of data.policies) drawChart(policy, longest, mostWaiting);
}

// The class and the description of each node that is not free, after `done` steps. The step after
// the plan's last starts the job that waited.
function nodesAfter(episode, done) {
    const moved = new Set(episode.steps.map(({job}) => job));
    const places = new Map(episode.steps.slice(0, done).map(({job, to}) => [job, to]));
    const nodes = new Map(episode.down.map((node) => [node, ["down", "down"]]));
    for (const [id, job] of Object.entries(episode.jobs)) {
        const usual = job.movable ? "movable" : "pinned";
        for (const node of places.get(id) || job.nodes) {
            nodes.set(node, [moved.has(id) ? "moving" : usual, job.name]);
        }
    }
    if (done > episode.steps.length) {
        for (const node of episode.target) nodes.set(node, ["started", episode.waiting]);
    }
    return nodes;
}

function captionAfter({steps, jobs, waiting, target}, done) {
    if (done === 0) return `${waiting} waits for ${target.length} nodes. They are free, but scattered.`;
    if (done > steps.length) return `${waiting} starts.`;
    const {kind, job} = steps[done - 1];
    return `Step ${done} of ${steps.length}: ${kind} ${jobs[job].name}.`;
}

function drawMap(episode, done) {
    const nodes = nodesAfter(episode, done);
    const target = new Set(episode.target);
    byId("map").replaceChildren();
    let node = 0;
    for (const [name, size] of data.map) {
        const rack = add(byId("map"), "div", {class: "rack"});
        for (const end = node + size; node < end; ++node) {
            const [use, who] = nodes.get(node) || ["free", "free"];
            add(rack, "i", {class: target.has(node) ? `${use} target` : use, title: `${name}: ${who}`});
        }
    }
    byId("caption").textContent = captionAfter(episode, done);
    byId("back").disabled = done === 0;
    byId("next").disabled = done > episode.steps.length;
}

function offerEpisodes() {
    const episodes = data.policies.flatMap((policy) => policy.episodes.map((episode) => {
        const hour = (episode.time / 3600).toFixed(1);
        add(byId("episode"), "option", {}, `${policy.name}, hour ${hour}: room for ${episode.waiting}`);
        return episode;
    }));
    if (episodes.length === 0) return;
    let done = 0;
    const show = (step) => {
        done = step;
        drawMap(episodes[byId("episode").selectedIndex], done);
    };
    byId("episode").addEventListener("change", () => show(0));
    byId("back").addEventListener("click", () => show(done - 1));
    byId("next").addEventListener("click", () => show(done + 1));
    byId("defragmentation").hidden = false;
    show(0);
}

byId("headline").textContent = data.headline;
if (data.sections) drawSections();
drawTable(byId("figures"), data.table);
drawCharts();
offerEpisodes();
