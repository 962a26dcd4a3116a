package io.trunkline.mux.internal.config;

import io.trunkline.base.spi.xml.PropertyExpander;
import io.trunkline.base.spi.xml.XmlElement;
import io.trunkline.base.spi.xml.XmlException;
import io.trunkline.mux.internal.config.StackDefinition.Layer;
import io.trunkline.mux.internal.config.StackParser.StackDraft;
import io.trunkline.mux.internal.config.draft.AttributeSetting;
import io.trunkline.mux.internal.config.draft.ProtocolCatalogue;
import io.trunkline.mux.internal.config.draft.ProtocolDraft;
import io.trunkline.mux.internal.config.draft.SourcePlace;
import io.trunkline.mux.internal.config.draft.StackFindings;
import io.trunkline.mux.internal.config.draft.XmlTag;
import io.trunkline.mux.internal.legacy.ProtocolTranslator;
import io.trunkline.mux.spi.ConfigurationException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jgroups.stack.Protocol;

/**
 * Loads stack files. Loading checks the whole file and starts no protocol; a file that cannot be used gives a
 * {@link ConfigurationException} that lists every problem. A problem inside a stack makes only that stack unusable.
 */
public final class StackFiles {
    private StackFiles() {}

    /** Loads a path, URL or resource. Resources and protocol classes are looked for in {@code resources}. */
    public static StackFile load(String location, ClassLoader resources) {
        return load(location, resources, PropertyExpander.system());
    }

    /** Loads a path, URL or resource, with properties from the given expander. */
    public static StackFile load(String location, ClassLoader resources, PropertyExpander expander) {
        return load(StackFileLocation.find(location, resources), resources, expander, new FileFingerprints());
    }

    static StackFile load(
            StackFileLocation location,
            ClassLoader resources,
            PropertyExpander expander,
            FileFingerprints fingerprints) {
        XmlElement root = read(location, fingerprints);
        StackFindings findings = new StackFindings();
        ProtocolCatalogue catalogue = new ProtocolCatalogue(resources);
        ProtocolTranslator translator = new ProtocolTranslator(catalogue, findings);
        ProtocolChecker checker = new ProtocolChecker(catalogue, findings);
        StackParser parser = new StackParser(resources, expander, findings, fingerprints);

        List<StackDraft> drafts = parser.parse(root, location);
        Map<String, StackDefinition> stacks = new LinkedHashMap<>();
        Map<String, StackFile.Unusable> unusable = new LinkedHashMap<>();
        List<StackDraft> usable = new ArrayList<>();
        for (StackDraft draft : drafts) {
            String name = draft.name().value().strip();
            findings.inStack(name);
            Optional<ProtocolDraft> totalOrder = translator.totalOrder(draft.protocols());
            boolean old = translator.translate(draft.protocols()) || StackParser.namesOldSchema(root);
            new StackCompleter(draft, catalogue, findings).complete(old, expander);
            List<Layer> layers = new ArrayList<>();
            for (ProtocolDraft protocol : draft.protocols()) {
                XmlTag checked = checker.check(protocol);
                if (protocol.type != null) {
                    layers.add(new Layer(protocol.type.asSubclass(Protocol.class), checked));
                }
            }
            List<String> problems = findings.problemsOf(name);
            if (problems.isEmpty()) {
                // A file that is written from the drafts must still ask for the order.
                totalOrder.ifPresent(it -> draft.protocols().add(new ProtocolDraft("SEQUENCER", it.place)));
                usable.add(draft);
                stacks.put(name, new StackDefinition(name, layers, totalOrder.isPresent(), resources));
            } else {
                unusable.put(name, new StackFile.Unusable(problems, findings.hasMistake(name)));
            }
        }
        findings.requireUsableFile(!usable.isEmpty());

        XmlTag written = StackFile.isConfig(root)
                ? config(usable.get(0), Map.of("xmlns", "urn:org:jgroups"), AttributeSetting.Form.WRITTEN)
                : document(usable, AttributeSetting.Form.WRITTEN);
        return new StackFile(
                location.source(),
                Collections.unmodifiableMap(stacks),
                Collections.unmodifiableMap(unusable),
                findings.translations(),
                document(usable, AttributeSetting.Form.EXPANDED),
                written);
    }

    private static XmlElement read(StackFileLocation location, FileFingerprints fingerprints) {
        try {
            return location.read(fingerprints);
        } catch (XmlException e) {
            throw new ConfigurationException(new SourcePlace(location.source(), e.line()) + ": " + e.problem());
        }
    }

    private static XmlTag document(List<StackDraft> drafts, AttributeSetting.Form form) {
        List<XmlTag> stacks = new ArrayList<>();
        for (StackDraft draft : drafts) {
            Map<String, String> attributes = new LinkedHashMap<>();
            attributes.put("name", draft.name().text(form));
            if (!draft.description().isBlank()) {
                attributes.put("description", draft.description().strip().replaceAll("\\s+", " "));
            }
            stacks.add(new XmlTag("stack", attributes, List.of(config(draft, Map.of(), form))));
        }
        return new XmlTag("protocol_stacks", Map.of(), stacks);
    }

    private static XmlTag config(StackDraft draft, Map<String, String> attributes, AttributeSetting.Form form) {
        return new XmlTag(
                "config",
                attributes,
                draft.protocols().stream().map(protocol -> protocol.toTag(form)).toList());
    }
}
