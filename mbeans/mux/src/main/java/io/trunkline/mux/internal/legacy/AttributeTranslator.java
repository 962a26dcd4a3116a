package io.trunkline.mux.internal.legacy;

import static io.trunkline.mux.internal.config.draft.StackFindings.quote;

import io.trunkline.base.spi.xml.ExpansionException;
import io.trunkline.base.spi.xml.Suggestions;
import io.trunkline.mux.internal.config.draft.AttributeSetting;
import io.trunkline.mux.internal.config.draft.AttributeValues;
import io.trunkline.mux.internal.config.draft.ProtocolCatalogue;
import io.trunkline.mux.internal.config.draft.ProtocolDraft;
import io.trunkline.mux.internal.config.draft.SourcePlace;
import io.trunkline.mux.internal.config.draft.StackFindings;
import io.trunkline.mux.internal.legacy.TranslationTable.Action;
import io.trunkline.mux.internal.legacy.TranslationTable.Rule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Renames, converts or drops those attributes of one protocol that today's JGroups lacks, and reports those that it never had. */
final class AttributeTranslator {
    private final ProtocolCatalogue catalogue;
    private final StackFindings findings;
    private final ProtocolDraft protocol;
    private final String oldName;
    private final List<ProtocolDraft> added = new ArrayList<>();

    AttributeTranslator(ProtocolCatalogue catalogue, StackFindings findings, ProtocolDraft protocol, String oldName) {
        this.catalogue = catalogue;
        this.findings = findings;
        this.protocol = protocol;
        this.oldName = oldName;
    }

    /** Translates in place, and returns the protocols to add above this one. */
    List<ProtocolDraft> translate() {
        if (values()) {
            attributes();
        } else {
            // The other attributes belong to what was refused, and would only add noise.
            protocol.settings.clear();
            protocol.type = null;
        }
        return added;
    }

    /** Tells whether no value was refused. */
    private boolean values() {
        for (Rule rule : TranslationTable.RULES.values()) {
            String attribute = rule.scope().get(1);
            String value = protocol.value(attribute);
            if (!isKindOf(rule.scope().get(0)) || !rule.covers(value)) {
                continue;
            }
            SourcePlace place = protocol.placeOf(attribute);
            String subject = oldName + "." + attribute + " " + quote(value);
            if (rule.action() == Action.REFUSE) {
                findings.unavailable(place, subject + " is refused" + rule.because());
                return false;
            }
            AttributeSetting old = Objects.requireNonNull(protocol.settings.get(attribute));
            String written = old.written()
                    .replaceFirst("(^\\s*|:)" + Pattern.quote(value) + "(?=\\s*$|})", "$1" + rule.target());
            protocol.settings.put(attribute, new AttributeSetting(written, rule.target(), place, null));
            findings.translation(place, subject + " replaced by '" + rule.target() + "'" + rule.because());
        }
        return true;
    }

    private void attributes() {
        Set<String> valid = catalogue.attributes(protocol).keySet();
        List<Rule> rules = TranslationTable.RULES.attributes().stream()
                .filter(rule -> rule.scope().stream().anyMatch(this::isKindOf))
                .toList();
        rules.stream().filter(rule -> rule.action() == Action.RETRIES).forEach(this::retries);
        rules.stream().filter(rule -> rule.action() == Action.SEPARATOR).forEach(this::separator);
        for (String attribute : List.copyOf(protocol.settings.keySet())) {
            AttributeSetting setting = protocol.settings.get(attribute);
            if (setting == null || valid.contains(attribute)) {
                continue;
            }
            Optional<Rule> rule = rules.stream()
                    .filter(each -> each.action() != Action.SEPARATOR && each.covers(attribute))
                    .findFirst();
            if (valid.contains("auth_token." + attribute)) {
                move(attribute, "auth_token." + attribute, setting, "renamed to auth_token." + attribute);
            } else if (rule.isPresent()) {
                apply(rule.get(), attribute, setting);
            } else {
                unknown(attribute, setting, valid, rules);
            }
        }
    }

    private boolean isKindOf(String scope) {
        return scope.equals("*")
                || scope.equals(oldName)
                || catalogue
                        .load("org.jgroups.protocols." + scope)
                        .filter(protocol::is)
                        .isPresent();
    }

    private void unknown(String attribute, AttributeSetting setting, Set<String> valid, List<Rule> rules) {
        protocol.settings.remove(attribute);
        List<String> accepted = Stream.concat(
                        valid.stream(),
                        rules.stream().flatMap(rule -> rule.names().stream()).filter(name -> !name.endsWith("*")))
                .toList();
        findings.problem(
                setting.place(),
                oldName + " has no attribute " + quote(attribute) + Suggestions.didYouMean(attribute, accepted));
    }

    private void apply(Rule rule, String attribute, AttributeSetting setting) {
        switch (rule.action()) {
            case REPLACE -> move(attribute, rule.target(), setting, "renamed to " + rule.target() + rule.because());
            case FIRST -> first(rule, attribute, setting);
            case ENDPOINT -> endpoint(rule, attribute, setting);
            case RANGE -> range(rule, attribute, setting);
            case INSERT -> insert(rule, attribute, setting);
            case REFUSE -> {
                protocol.settings.remove(attribute);
                findings.unavailable(setting.place(), oldName + "." + attribute + " is refused" + rule.because());
            }
            default -> drop(attribute, setting, rule.because());
        }
    }

    private void drop(String attribute, AttributeSetting setting, String because) {
        protocol.settings.remove(attribute);
        findings.translation(setting.place(), oldName + "." + attribute + " dropped" + because);
    }

    private void move(String attribute, String target, AttributeSetting setting, String how) {
        if (protocol.settings.containsKey(target)) {
            drop(attribute, setting, ": its successor " + target + " is set too");
        } else {
            protocol.replace(attribute, target, setting);
            findings.translation(setting.place(), oldName + "." + attribute + " " + how);
        }
    }

    private void first(Rule rule, String attribute, AttributeSetting list) {
        AttributeSetting first = list.edited(text -> text.replaceAll("\\s*,\\s*\\d[\\w.]*", ""));
        move(attribute, rule.target(), first, "replaced by " + rule.target() + ", which takes its first value");
    }

    private void endpoint(Rule rule, String attribute, AttributeSetting given) {
        String hostName = rule.names().get(0);
        String portName = rule.names().get(1);
        AttributeSetting host =
                protocol.settings.getOrDefault(hostName, AttributeSetting.literal("localhost", given.place()));
        AttributeSetting port = protocol.settings.getOrDefault(
                portName, AttributeSetting.literal(rule.arguments().get(1), given.place()));
        AttributeSetting endpoint = new AttributeSetting(
                host.written().strip() + "[" + port.written().strip() + "]",
                host.value().strip() + "[" + port.value().strip() + "]",
                given.place(),
                host.unresolved() != null ? host.unresolved() : port.unresolved());
        String other = attribute.equals(hostName) ? portName : hostName;
        protocol.settings.remove(other);
        move(attribute, rule.target(), endpoint, "and " + other + " joined as " + rule.target());
    }

    private void range(Rule rule, String attribute, AttributeSetting last) {
        long start = number(protocol.settings.containsKey("start_port") ? "start_port" : "bind_port", 7800);
        long end = number(attribute, 0);
        if (!protocol.settings.containsKey(attribute)) {
            return;
        }
        if (end < start) {
            drop(attribute, last, ": it set no limit");
        } else {
            AttributeSetting range = AttributeSetting.literal(end - start, last.place());
            move(attribute, rule.target(), range, "replaced by " + rule.target() + "=" + range.value());
        }
    }

    private void insert(Rule rule, String attribute, AttributeSetting flag) {
        if (flag.value().strip().equalsIgnoreCase("false")) {
            drop(attribute, flag, ": it was off");
            return;
        }
        protocol.settings.remove(attribute);
        ProtocolDraft above = new ProtocolDraft(rule.target(), flag.place());
        above.type = catalogue.protocol(rule.target());
        added.add(above);
        findings.translation(
                flag.place(), oldName + "." + attribute + " replaced by " + rule.target() + rule.because());
    }

    private void separator(Rule rule) {
        for (String attribute : rule.names()) {
            AttributeSetting separator = protocol.settings.get(attribute);
            AttributeSetting list = protocol.settings.get(rule.target());
            if (separator != null && separator.unresolved() == null && list != null) {
                UnaryOperator<String> commas =
                        text -> Collections.list(new StringTokenizer(text, separator.value())).stream()
                                .map(String::valueOf)
                                .collect(Collectors.joining(","));
                protocol.settings.put(rule.target(), list.edited(commas));
                drop(attribute, separator, rule.because());
            }
        }
    }

    /** The old detectors counted missed heartbeats; the new ones take the whole time of silence. */
    private void retries(Rule rule) {
        String period = rule.names().get(0);
        String count = rule.names().get(1);
        long millis = number(period, Long.parseLong(rule.arguments().get(0)));
        long tries = number(count, Long.parseLong(rule.arguments().get(1)));
        AttributeSetting interval = protocol.settings.get(period);
        if (interval == null || interval.value().isBlank()) {
            interval = AttributeSetting.literal(millis, protocol.place);
        }
        protocol.settings.remove(count);
        protocol.settings.put("interval", interval);
        protocol.settings.put("timeout", AttributeSetting.literal(millis * Math.max(2, tries), interval.place()));
        findings.translation(
                interval.place(),
                "%s.%s and %s replaced by interval=%d and timeout=%s"
                        .formatted(oldName, period, count, millis, protocol.value("timeout")));
    }

    private long number(String attribute, long fallback) {
        AttributeSetting setting = protocol.settings.get(attribute);
        if (setting == null || setting.value().isBlank()) {
            return fallback;
        }
        ExpansionException unresolved = setting.unresolved();
        if (unresolved != null && unresolved.isUnset()) {
            drop(attribute, setting, ": " + unresolved.getMessage());
            return fallback;
        }
        String problem = unresolved == null ? null : unresolved.getMessage();
        if (problem == null) {
            try {
                return AttributeValues.millis(setting.value());
            } catch (IllegalArgumentException e) {
                problem = quote(setting.value()) + " is not a number";
            }
        }
        findings.problem(setting.place(), oldName + "." + attribute + ": " + problem);
        protocol.settings.remove(attribute);
        return fallback;
    }
}
