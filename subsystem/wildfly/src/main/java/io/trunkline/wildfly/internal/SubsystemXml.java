package io.trunkline.wildfly.internal;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import org.jboss.as.controller.AttributeDefinition;
import org.jboss.as.controller.PathAddress;
import org.jboss.as.controller.operations.common.Util;
import org.jboss.as.controller.parsing.ParseUtils;
import org.jboss.as.controller.persistence.SubsystemMarshallingContext;
import org.jboss.dmr.ModelNode;
import org.jboss.dmr.Property;
import org.jboss.staxmapper.XMLElementReader;
import org.jboss.staxmapper.XMLElementWriter;
import org.jboss.staxmapper.XMLExtendedStreamReader;
import org.jboss.staxmapper.XMLExtendedStreamWriter;

/** Reads and writes the subsystem's element, as {@code trunkline_1_0.xsd} describes it. */
final class SubsystemXml implements XMLElementReader<List<ModelNode>>, XMLElementWriter<SubsystemMarshallingContext> {
    static final String NAMESPACE = "urn:trunkline:subsystem:1.0";

    private static final String NAME = "name";

    @Override
    public void readElement(XMLExtendedStreamReader reader, List<ModelNode> operations) throws XMLStreamException {
        PathAddress root = PathAddress.pathAddress(TrunklineExtension.PATH);
        operations.add(add(reader, root, SubsystemSettings.ALL));
        while (reader.nextTag() != XMLStreamConstants.END_ELEMENT) {
            ResourceType kind = ResourceType.ALL.stream()
                    .filter(each -> NAMESPACE.equals(reader.getNamespaceURI())
                            && each.key().equals(reader.getLocalName()))
                    .findFirst()
                    .orElseThrow(() -> ParseUtils.unexpectedElement(
                            reader,
                            ResourceType.ALL.stream().map(ResourceType::key).collect(Collectors.toSet())));
            String name = reader.getAttributeValue(null, NAME);
            if (name == null) {
                throw ParseUtils.missingRequired(reader, NAME);
            }
            operations.add(add(reader, root.append(kind.key(), name), kind.settings()));
            ParseUtils.requireNoContent(reader);
        }
    }

    private static ModelNode add(XMLExtendedStreamReader reader, PathAddress address, List<MBeanAttribute> settings)
            throws XMLStreamException {
        Map<String, AttributeDefinition> known = new TreeMap<>();
        settings.forEach(setting -> known.put(setting.definition().getName(), setting.definition()));
        ModelNode add = Util.createAddOperation(address);
        for (int i = 0; i < reader.getAttributeCount(); i++) {
            ParseUtils.requireNoNamespaceAttribute(reader, i);
            String name = reader.getAttributeLocalName(i);
            AttributeDefinition definition = known.get(name);
            if (definition != null) {
                definition.getParser().parseAndSetParameter(definition, reader.getAttributeValue(i), add, reader);
            } else if (!name.equals(NAME) || address.size() == 1) {
                throw ParseUtils.unexpectedAttribute(reader, i, known.keySet());
            }
        }
        return add;
    }

    @Override
    public void writeContent(XMLExtendedStreamWriter writer, SubsystemMarshallingContext context)
            throws XMLStreamException {
        ModelNode model = context.getModelNode();
        context.startSubsystemElement(NAMESPACE, false);
        write(writer, model, SubsystemSettings.ALL);
        for (ResourceType kind : ResourceType.ALL) {
            for (Property child : model.get(kind.key()).asPropertyListOrEmpty()) {
                writer.writeEmptyElement(kind.key());
                writer.writeAttribute(NAME, child.getName());
                write(writer, child.getValue(), kind.settings());
            }
        }
        writer.writeEndElement();
    }

    private static void write(XMLExtendedStreamWriter writer, ModelNode model, List<MBeanAttribute> settings)
            throws XMLStreamException {
        for (MBeanAttribute setting : settings) {
            String name = setting.definition().getName();
            if (model.hasDefined(name)) {
                writer.writeAttribute(name, model.get(name).asString());
            }
        }
    }
}
