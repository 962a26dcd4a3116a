package io.trunkline.wildfly.internal;

import io.trunkline.broker.Broker;
import io.trunkline.broker.BrokerMBean;
import io.trunkline.kernel.spi.descriptor.ObjectNameParser;
import io.trunkline.kernel.spi.embed.EmbeddedKernel.DeploymentSpec;
import io.trunkline.mux.JChannelFactoryMBean;
import io.trunkline.wildfly.internal.runtime.KernelService;
import io.trunkline.wildfly.internal.runtime.SarProcessors;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jboss.as.controller.AbstractBoottimeAddStepHandler;
import org.jboss.as.controller.AttributeDefinition;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.as.controller.ReloadRequiredRemoveStepHandler;
import org.jboss.as.controller.ReloadRequiredWriteAttributeHandler;
import org.jboss.as.controller.SimpleAttributeDefinitionBuilder;
import org.jboss.as.controller.SimpleOperationDefinitionBuilder;
import org.jboss.as.controller.SimpleResourceDefinition;
import org.jboss.as.controller.operations.common.GenericSubsystemDescribeHandler;
import org.jboss.as.controller.registry.ManagementResourceRegistration;
import org.jboss.as.controller.registry.Resource;
import org.jboss.as.server.AbstractDeploymentChainStep;
import org.jboss.as.server.DeploymentProcessorTarget;
import org.jboss.dmr.ModelNode;
import org.jboss.dmr.ModelType;

/** {@code /subsystem=trunkline}: the node, its multiplexer and its broker. */
final class SubsystemResource extends SimpleResourceDefinition {
    private static final ObjectName FACTORY = ObjectNameParser.parse("jgroups.mux:name=Multiplexer");
    private static final ObjectName BROKER = ObjectNameParser.parse(Broker.NAME);
    private static final List<MBeanAttribute> FACTORY_FIGURES =
            MBeanAttribute.figures(JChannelFactoryMBean.class, List.of());
    private static final List<MBeanAttribute> BROKER_FIGURES = MBeanAttribute.figures(BrokerMBean.class, List.of());
    private static final AttributeDefinition STACK =
            new SimpleAttributeDefinitionBuilder("stack", ModelType.STRING).build();

    SubsystemResource(KernelService host) {
        super(new Parameters(TrunklineExtension.PATH, texts())
                .setAddHandler(new Add(host))
                .setRemoveHandler(ReloadRequiredRemoveStepHandler.INSTANCE));
    }

    private static ResourceDescriptions texts() {
        ResourceDescriptions texts = new ResourceDescriptions(
                        "A Trunkline node: the multiplexer, the router and the broker. An undefined option of the node comes from"
                                + " its trunkline.* system property, or has the node's default. Stores that a client or a descriptor created"
                                + " are not resources, but queue-names and channel-names list them")
                .with(SubsystemSettings.ALL)
                .with(FACTORY_FIGURES)
                .with(BROKER_FIGURES)
                .with("add", "Adds the node, which starts at the next reload of the server")
                .with("remove", "Removes the node at the next reload of the server; its home stays")
                .with(
                        "reload",
                        "Reads the stack file again, and returns what changed; a file with a problem changes nothing")
                .with("restart-stack", "Reconnects a stack that pending-restart lists, which applies its changes")
                .with("restart-stack.stack", "The stack's name");
        ResourceType.ALL.forEach(kind -> texts.with(kind.key(), kind.description()));
        return texts;
    }

    @Override
    public void registerAttributes(ManagementResourceRegistration registration) {
        for (MBeanAttribute setting : SubsystemSettings.ALL) {
            registration.registerReadWriteAttribute(
                    setting.definition(), null, ReloadRequiredWriteAttributeHandler.INSTANCE);
        }
        MBeanOperations.show(registration, FACTORY_FIGURES, unused -> FACTORY);
        MBeanOperations.show(registration, BROKER_FIGURES, unused -> BROKER);
    }

    @Override
    public void registerOperations(ManagementResourceRegistration registration) {
        super.registerOperations(registration);
        registration.registerOperationHandler(
                GenericSubsystemDescribeHandler.DEFINITION, GenericSubsystemDescribeHandler.INSTANCE);
        registration.registerOperationHandler(
                new SimpleOperationDefinitionBuilder("reload", getResourceDescriptionResolver())
                        .setRuntimeOnly()
                        .setReplyType(ModelType.STRING)
                        .build(),
                MBeanOperations.calling(unused -> FACTORY, "config"));
        registration.registerOperationHandler(
                new SimpleOperationDefinitionBuilder("restart-stack", getResourceDescriptionResolver())
                        .setRuntimeOnly()
                        .setParameters(STACK)
                        .build(),
                MBeanOperations.calling(unused -> FACTORY, "restartStack", STACK));
    }

    private static final class Add extends AbstractBoottimeAddStepHandler {
        private final KernelService host;

        Add(KernelService host) {
            this.host = host;
        }

        @Override
        protected void performBoottime(OperationContext context, ModelNode operation, Resource resource)
                throws OperationFailedException {
            List<DeploymentSpec> children = new ArrayList<>();
            for (ResourceType kind : ResourceType.ALL) {
                for (Resource.ResourceEntry child : resource.getChildren(kind.key())) {
                    children.add(kind.guest(child.getName(), context, child.getModel()));
                }
            }
            ModelNode model = resource.getModel();
            host.install(
                    context.getCapabilityServiceTarget(),
                    context.getCapabilityServiceName("org.wildfly.management.jmx", MBeanServer.class),
                    new KernelService.Plan(
                            MBeanAttribute.resolve(SubsystemSettings.NODE, context, model),
                            Map.of(
                                    FACTORY,
                                    MBeanAttribute.resolve(SubsystemSettings.FACTORY, context, model),
                                    BROKER,
                                    MBeanAttribute.resolve(SubsystemSettings.BROKER, context, model)),
                            children));
            context.addStep(
                    new AbstractDeploymentChainStep() {
                        @Override
                        protected void execute(DeploymentProcessorTarget target) {
                            new SarProcessors(host).addTo(target, TrunklineExtension.SUBSYSTEM);
                        }
                    },
                    OperationContext.Stage.RUNTIME);
        }
    }
}
