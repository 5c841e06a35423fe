// Polls the receiver's state and draws it. Text from the air reaches the page
// only through textContent.

import { chart, levelAxis } from "./chart.js";

const pollMs = 200;
const rateSeconds = 2;
const $ = (id) => document.getElementById(id);
const count = (n) => Math.round(n).toLocaleString("en-US");

let history = [];
let spectrumAxis, channelAxis;
let paused = false;

function showStatus(text, trouble) {
  $("status").textContent = text;
  $("status").classList.toggle("trouble", trouble);
}

function showCounters(state) {
  history = history.filter((s) => s.uptime_s < state.uptime_s);
  while (history.length > 1 && history[1].uptime_s < state.uptime_s - rateSeconds) history.shift();
  const before = history[0] ?? { uptime_s: 0, samples: 0, lost: 0, ok: 0, bad_fcs: 0 };
  history.push(state);
  const rate = (name) => (state[name] - before[name]) / (state.uptime_s - before.uptime_s);
  const perSecond = (r) => `${r > 0 && r < 10 ? r.toFixed(1) : count(r)} /s`;
  const badShare = (100 * state.bad_fcs) / Math.max(1, state.ok + state.bad_fcs);

  $("ok-rate").textContent = perSecond(rate("ok"));
  $("ok-total").textContent = `${count(state.ok)} in all`;
  $("bad-rate").textContent = perSecond(rate("bad_fcs"));
  $("bad-total").textContent = `${count(state.bad_fcs)} in all, ${badShare.toFixed(1)}%`;
  $("sample-rate").textContent = `${(rate("samples") / 1e6).toFixed(1)} MS/s`;
  $("sample-total").textContent = `${(state.samples / state.width_mhz / 1e6).toFixed(2)} s of signal`;
  $("lost-rate").textContent = perSecond(rate("lost"));
  $("lost-total").textContent = `${count(state.lost)} in all`;
  $("lost-rate").classList.toggle("trouble", rate("lost") > 0);
  showStatus(rate("samples") > 0 ? "receiving" : "no samples are arriving", false);
}

function showPlots(state) {
  const width = state.width_mhz;
  const spectrum = state.spectrum_db ?? [];
  spectrumAxis = levelAxis(spectrumAxis, spectrum, 70);
  chart($("spectrum"), { from: -width / 2, to: width / 2, step: width / 10 }, spectrumAxis)
    .line(spectrum.map((dB, i) => [width * (i / spectrum.length - 0.5), dB]));

  const rail = { from: -1.5, to: 1.5, step: 0.5 };
  chart($("constellation"), rail, rail, { square: true }).dots(state.points ?? [], 1.6);
  $("shown").textContent = state.shown ? `${state.shown.rate_mbps} Mb/s, EVM ${state.shown.evm_db.toFixed(1)} dB` : "";

  const channel = state.channel_db ?? [];
  channelAxis = levelAxis(channelAxis, channel, 40);
  const response = channel.map((dB, i) => [i < 26 ? i - 26 : i - 25, dB]);
  const plot = chart($("channel"), { from: -28, to: 28, step: 7 }, channelAxis);
  plot.line(response.slice(0, 26));
  plot.line(response.slice(26));
  plot.dots(response, 3.5);
}

function showFrames(frames) {
  $("frames").replaceChildren();
  for (const f of frames) {
    const row = $("frames").insertRow();
    const cells = [f.time_s.toFixed(6), f.status, f.rate_mbps, f.length, f.snr_db.toFixed(1), f.evm_db.toFixed(1),
      f.power_dbfs.toFixed(1), (f.cfo_hz / 1e3).toFixed(1), f.summary];
    for (const text of cells) row.insertCell().textContent = text;
    row.cells[1].className = f.status;
  }
}

function show(state) {
  const tuning = state.freq_hz ? ` at ${state.freq_hz / 1e6} MHz` : "";
  $("source").textContent = `${state.source} · ${state.width_mhz} MHz wide${tuning}`;
  showCounters(state);
  showPlots(state);
  showFrames(state.latest ?? []);
}

async function poll() {
  if (!paused && !document.hidden) {
    const state = await fetch("state.json").then((reply) => reply.json()).catch(() => null);
    if (!paused) state ? show(state) : showStatus("the receiver has stopped", true);
  }
  setTimeout(poll, pollMs);
}

$("pause").addEventListener("click", () => {
  paused = !paused;
  $("pause").setAttribute("aria-pressed", paused);
  $("pause").textContent = paused ? "Resume" : "Pause";
  if (paused) showStatus("paused", false);
});
poll();
