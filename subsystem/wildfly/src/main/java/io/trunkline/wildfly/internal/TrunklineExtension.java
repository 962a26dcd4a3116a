package io.trunkline.wildfly.internal;

import io.trunkline.wildfly.internal.runtime.KernelService;
import org.jboss.as.controller.Extension;
import org.jboss.as.controller.ExtensionContext;
import org.jboss.as.controller.ModelVersion;
import org.jboss.as.controller.PathElement;
import org.jboss.as.controller.SubsystemRegistration;
import org.jboss.as.controller.parsing.ExtensionParsingContext;
import org.jboss.as.controller.registry.ManagementResourceRegistration;

/** Adds {@code /subsystem=trunkline} to WildFly, which makes a new instance at each boot and reload. */
public final class TrunklineExtension implements Extension {
    static final String SUBSYSTEM = "trunkline";
    static final PathElement PATH = PathElement.pathElement("subsystem", SUBSYSTEM);

    /** Found by WildFly through the service loader. */
    public TrunklineExtension() {}

    @Override
    public void initialize(ExtensionContext context) {
        var host = new KernelService();
        SubsystemRegistration subsystem = context.registerSubsystem(SUBSYSTEM, ModelVersion.create(1, 0, 0));
        ManagementResourceRegistration root = subsystem.registerSubsystemModel(new SubsystemResource(host));
        for (ResourceType kind : ResourceType.ALL) {
            root.registerSubModel(new BeanResource(kind, host));
        }
        subsystem.registerXMLElementWriter(new SubsystemXml());
    }

    @Override
    public void initializeParsers(ExtensionParsingContext context) {
        context.setSubsystemXmlMapping(SUBSYSTEM, SubsystemXml.NAMESPACE, SubsystemXml::new);
    }
}
