import io.grpc.*;
import io.grpc.netty.*;
import io.grpc.stub.*;
import java.io.*;
import java.net.InetSocketAddress;

/** gRPC, with the routes of `Service.answer` as methods. With a port and a number, it is the client that calls each so often. */
public class GrpcServer implements MethodDescriptor.Marshaller<String> {
    static final String[] METHODS = {"now", "later"};

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            ManagedChannel channel = NettyChannelBuilder.forAddress(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0]))).usePlaintext().build();
            for (int i = 0; i < Integer.parseInt(args[1]); i++) {
                for (String name : METHODS) ClientCalls.blockingUnaryCall(channel, method(name), CallOptions.DEFAULT, "");
            }
            System.exit(0);
        }
        ServerServiceDefinition.Builder service = ServerServiceDefinition.builder("shop");
        for (String name : METHODS) {
            service.addMethod(method(name), ServerCalls.asyncUnaryCall((String request, StreamObserver<String> answer) -> Service.answer("/" + name, () -> {
                answer.onNext("ok");
                answer.onCompleted();
                return null;
            })));
        }
        Server server = NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", 0)).addService(service.build()).build();
        Service.serveUntilInputEnds(server.start().getPort());
    }

    static MethodDescriptor<String, String> method(String name) {
        return MethodDescriptor.newBuilder(new GrpcServer(), new GrpcServer())
                .setType(MethodDescriptor.MethodType.UNARY).setFullMethodName("shop/" + name).build();
    }

    @Override
    public InputStream stream(String text) {
        return new ByteArrayInputStream(text.getBytes());
    }

    @Override
    public String parse(InputStream bytes) {
        return "";
    }
}
