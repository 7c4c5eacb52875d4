// What smoke, gases and heat do to people. `docs/fire.md` has the source of each law.
// `src/fire/stay.rs` has those of doses too, for the time after the run.

#import engine/features/smoke/air

// Each law of speed by extinction alone holds from this extinction on, in 1/m: x for Jin's in smoke that does not
// irritate, and y for the others. In thinner smoke the speed rises in a straight line to that in clear air.
const THINNEST_MEASURED = vec2f(0.2, 0.32);
// The speed of people who feel their way, in m/s: by Fridolf and others, and by Jin.
const GROPING_SPEED = 0.2;
const SPEED_IN_DARKNESS = 0.3;
// Radiant heat does no harm below this, in kW/m2.
const HARMLESS_RADIATION = 2.5;
// FDS counts a lack of oxygen from this far below 20.9 per cent.
const HARMLESS_LACK_OF_OXYGEN = 0.9;

// The speed in smoke of someone who walks at `clear_speed` in clear air, in m/s.
fn speed_in_smoke(rules: FireRules, clear_speed: f32, extinction: f32) -> f32 {
    let measured = max(extinction, select(THINNEST_MEASURED.y, THINNEST_MEASURED.x, rules.speed_law == LAW_JIN));
    var speed: f32;
    switch rules.speed_law {
        case LAW_FRIDOLF: {
            let visibility = rules.fridolf_factor / max(extinction, 1e-3);
            return min(clear_speed, max(GROPING_SPEED, clear_speed - 0.34 * (3.0 - visibility)));
        }
        case LAW_FRANTZICH_NILSSON: { return clear_speed * max(0.1, 1.0 - 0.057 * extinction / 0.706); }
        case LAW_PURSER: { speed = max(GROPING_SPEED, 0.6423 - 0.1364 * log(measured)); }
        case LAW_JIN: { speed = max(SPEED_IN_DARKNESS, 1.0573 - 0.4326 * measured); }
        default: { speed = max(SPEED_IN_DARKNESS, 1.1517 - 0.9578 * measured); }
    }
    return mix(clear_speed, min(speed, clear_speed), extinction / measured);
}

// `base` to a positive power. WGSL leaves that undefined for a base of zero.
fn raised(base: f32, exponent: f32) -> f32 {
    return select(0.0, pow(max(base, 1e-6), exponent), base > 0.0);
}

// The sum over the irritants of each one's concentration over its figure: `acids` has those of HCl, HBr, HF and SO2,
// and `others` those of NO2, acrolein and formaldehyde.
fn irritants_over(air: Air, acids: vec4f, others: vec3f) -> f32 {
    let of_air = air.severities;
    let of_acids = vec4f(of_air[HAZARD_HCL], of_air[HAZARD_HBR], of_air[HAZARD_HF], of_air[HAZARD_SO2]);
    let of_others = vec3f(of_air[HAZARD_NO2], of_air[HAZARD_ACROLEIN], of_air[HAZARD_FORMALDEHYDE]);
    return dot(of_acids, 1.0 / acids) + dot(of_others, 1.0 / others);
}

// The fractional concentration of irritants, of which 1 incapacitates half of all people at once.
fn irritation(rules: FireRules, air: Air) -> f32 {
    if rules.is_iso_dose {
        return irritants_over(air, vec4f(1000.0, 1000.0, 500.0, 150.0), vec3f(250.0, 30.0, 250.0));
    }
    return irritants_over(air, vec4f(900.0, 900.0, 900.0, 120.0), vec3f(350.0, 20.0, 30.0));
}

// The toxic dose of one minute in this air.
fn toxic_dose_per_minute(rules: FireRules, air: Air) -> f32 {
    let of_air = air.severities;
    let co2 = of_air[HAZARD_CO2];
    if rules.is_iso_dose {
        return (of_air[HAZARD_CO] / 35000.0 + raised(of_air[HAZARD_HCN], 2.36) / 1.2e6) * exp(co2 / 5.0);
    }
    let oxides = of_air[HAZARD_NO] + of_air[HAZARD_NO2];
    // Beyond this concentration the dose of a breath is far above 1, and the power would overflow.
    let cyanide = clamp(of_air[HAZARD_HCN] - oxides, 0.0, 1000.0);
    let lethal_share = irritants_over(air, vec4f(114000.0, 114000.0, 87000.0, 12000.0), vec3f(1900.0, 4500.0, 22500.0));
    let inhaled = rules.co_dose * raised(of_air[HAZARD_CO], 1.036) + (exp(cyanide / 43.0) - 1.0) / 220.0 + oxides / 1500.0 + lethal_share;
    let breathing = select(1.0, exp(0.1903 * co2 + 2.0004) / 7.1, co2 > 0.0);
    let lack = of_air[HAZARD_O2];
    return inhaled * breathing + select(0.0, exp(0.54 * lack - 8.13), lack > HARMLESS_LACK_OF_OXYGEN);
}

// The heat dose of one minute in this air, by convection and by radiation.
fn heat_dose_per_minute(rules: FireRules, air: Air) -> f32 {
    let warming = air.severities[HAZARD_TEMPERATURE];
    let temperature = select(0.0, CLEAN_TEMPERATURE_C + warming, warming > 0.0);
    let radiation = air.severities[HAZARD_RADIATION];
    let convected = select(raised(temperature, 3.4) / 5e7, raised(temperature, 3.61) / 4.1e8, rules.is_clothed);
    // A little is allowed for the rounding of a value that is given as just that.
    return convected + select(0.0, raised(radiation, 1.9) / 4.2, radiation >= 0.9999 * HARMLESS_RADIATION);
}
