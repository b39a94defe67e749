#nullable enable
using Ramus.Glue.V1;
using Ramus.Interop;
using static Ramus.Interop.Native;

namespace Ramus
{
    /// <summary>Reads what a script has sent to an entity that is no agent.</summary>
    public delegate void MailReader(Entity from, Entity to, Message message);

    /// <summary>A message that has arrived. Ask it which of the generated structs it is.</summary>
    public readonly unsafe ref struct Message
    {
        private readonly byte* name;
        private readonly ramus_parts args;

        internal Message(byte* name, ramus_value* args, nuint count)
        {
            this.name = name;
            this.args = new ramus_parts { values = args, count = count };
        }

        /// <summary>As the script spells it.</summary>
        public string Name => Text.Keep(name);

        public bool Is<T>() where T : struct, IMessage<T> => Name == default(T).Name;

        /// <summary>Whether it is this message, and if so its arguments.</summary>
        public bool Is<T>(out T message) where T : struct, IMessage<T>
        {
            message = default;
            if (!Is<T>())
            {
                return false;
            }
            if (message.Codec is Codec<T> codec)
            {
                var value = new ramus_value { kind = ramus_kind.RAMUS_KIND_STRUCT, @as = new ramus_payload { parts = args } };
                message = codec.Read(&value);
            }
            return true;
        }

        internal static byte* Pack<T>(T message, out ramus_parts args) where T : struct, IMessage<T>
        {
            var scratch = Scratch.Begin();
            args = message.Codec is Codec<T> codec ? codec.Pack(message, scratch).@as.parts : default;
            return scratch.Text(message.Name);
        }
    }
}
